"""Keeps secrets out of all that ctxls stores, serves or repeats. It knows files by name, and values by shape."""

from ctxls.base.secrets.file_names import is_secret, secret_quoted_in
from ctxls.base.secrets.masking import mask_file, mask_output, mask_secrets, mask_typed
from ctxls.base.secrets.revealing_commands import program_of, secret_named_in
from ctxls.base.secrets.scanning import MASK

__all__ = [
    "MASK",
    "is_secret",
    "mask_file",
    "mask_output",
    "mask_secrets",
    "mask_typed",
    "program_of",
    "secret_named_in",
    "secret_quoted_in",
]
