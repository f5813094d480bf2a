"""Makes a host's declared changes in the user's config files, and undoes them. The rest of each file stays as it is."""
