"""Makes a host's declared changes in the user's files, and takes them back. All else in them stays as it is."""
