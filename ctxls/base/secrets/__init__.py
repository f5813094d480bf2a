"""What keeps secrets out of all that ctxls stores, serves or repeats: files known by name, and values by shape."""

from ctxls.base.secrets.commands import program_of, secret_named_in
from ctxls.base.secrets.files import is_secret, secret_quoted_in
from ctxls.base.secrets.finding import MASK
from ctxls.base.secrets.masking import mask_file, mask_output, mask_secrets, mask_typed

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
