"""Tells whether a Go file is compiled in only some builds, by its name or by its `//go:build` line."""

import re

_PLATFORMS = (
    "aix android darwin dragonfly freebsd hurd illumos ios js linux nacl netbsd openbsd plan9 solaris wasip1 windows "
    "zos 386 amd64 arm arm64 loong64 mips mips64 mips64le mipsle ppc64 ppc64le riscv64 s390x sparc64 wasm"
)
_PLATFORM_SUFFIX = re.compile(rf"[^/]_({'|'.join(_PLATFORMS.split())})(_test)?\.go$")
_CONSTRAINT = re.compile(rb"^//(?:go:build| ?\+build)[ \t]+(.*)", re.MULTILINE)


def is_conditional(path: str, head: bytes) -> bool:
    """`head` is the text above the package clause. A file tagged `ignore` is in no build, but a program by itself."""
    constraint = _CONSTRAINT.search(head)
    return constraint[1].strip() != b"ignore" if constraint else bool(_PLATFORM_SUFFIX.search(path))
