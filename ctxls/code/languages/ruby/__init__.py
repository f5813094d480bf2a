"""Ruby."""

from typing import TYPE_CHECKING

from ctxls.code.languages.common.include_paths import beside, nearest
from ctxls.code.languages.expressions import OUTSIDE, UNKNOWN, Expr
from ctxls.code.languages.language import Language, ProjectLayout

if TYPE_CHECKING:
    from ctxls.code.languages.common.reader import Reader

_STANDARD = frozenset(
    "ARGV Array Base64 BasicObject BigDecimal CGI CSV Class Comparable Data Date DateTime Digest Dir ENV ERB Encoding "
    "Enumerable Enumerator Errno Fiber File FileUtils Float GC Hash IO Integer JSON Kernel Logger Marshal Math Module "
    "Monitor Mutex Net Object ObjectSpace Open3 OpenSSL OpenStruct OptionParser Pathname Proc Process Queue Random "
    "Range Regexp STDERR STDIN STDOUT SecureRandom Set Signal Socket String StringIO Struct Symbol Tempfile Thread "
    "Time Timeout URI YAML Zlib ArgumentError NotImplementedError RuntimeError StandardError TypeError".split()
)
_LOAD_PATH = ("lib/", "test/", "spec/")


def _reader() -> "type[Reader]":
    from ctxls.code.languages.ruby.declarations import RubyReader

    return RubyReader


def _find_required(layout: ProjectLayout, importer: str, specifier: str) -> str | Expr:
    file = specifier.removesuffix(".rb") + ".rb"
    if specifier.startswith("."):
        return beside(layout, importer, file) or UNKNOWN
    loadable = [path for folder in _LOAD_PATH for path in layout.ending(folder + file)]
    return nearest(importer, loadable) or (file if file != importer and layout.exists(file) else OUTSIDE)


LANGUAGES = (
    Language(
        "ruby",
        "ruby",
        (".rb", ".rake", ".gemspec", ".ru"),
        _reader,
        _find_required,
        constructors=("initialize",),
        builtins=_STANDARD,
        prepends=True,
    ),
)
