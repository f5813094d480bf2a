"""The code that the readers of several languages share. It is the one folder here that is not a language."""
