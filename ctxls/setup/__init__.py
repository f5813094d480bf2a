"""Attaches ctxls to a host by editing its config files, and checks that the attachment works."""
