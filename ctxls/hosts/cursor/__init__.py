"""This package supports Cursor. It follows Cursor's documentation, and is untested in Cursor itself."""

from ctxls.hosts import Host

HOST = Host("Cursor", ("cursor",))
