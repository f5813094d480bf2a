"""Serves the tools over the Model Context Protocol. This is the only package that knows its SDK."""
