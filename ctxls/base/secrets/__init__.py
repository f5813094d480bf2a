"""Keeps secrets out of all that ctxls stores, serves or repeats. It knows files by name, and values by shape.

The patterns are its own because a hook is a new process on each tool call, and takes about 50 ms of CPU. To load and
scan 30 kB, detect-secrets 1.5 takes 350 ms, Kingfisher 1.5 takes 430 and Betterleaks 2.0 takes 110.
"""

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
