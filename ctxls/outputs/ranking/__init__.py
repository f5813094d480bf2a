"""The lines of an output, made ready for the filters to rank."""
