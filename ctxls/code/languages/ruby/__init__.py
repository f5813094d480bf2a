"""Describes Ruby."""

from ctxls.code.languages.common.collection_methods import USUAL_NAMES
from ctxls.code.languages.common.include_paths import file_beside, nearest_file
from ctxls.code.languages.expressions import OUTSIDE, UNKNOWN, Expr
from ctxls.code.languages.language import Language, ProjectLayout

_STANDARD = frozenset(
    "ARGV Array Base64 BasicObject BigDecimal CGI CSV Class Comparable Data Date DateTime Digest Dir ENV ERB Encoding "
    "Enumerable Enumerator Errno Fiber File FileUtils Float GC Hash IO Integer JSON Kernel Logger Marshal Math Module "
    "Monitor Mutex Net Object ObjectSpace Open3 OpenSSL OpenStruct OptionParser Pathname Proc Process Queue Random "
    "Range Regexp STDERR STDIN STDOUT SecureRandom Set Signal Socket String StringIO Struct Symbol Tempfile Thread "
    "Time Timeout URI YAML Zlib ArgumentError NotImplementedError RuntimeError StandardError TypeError".split()
)
_LOAD_PATH = ("lib/", "test/", "spec/")


def _find_required(layout: ProjectLayout, importer: str, specifier: str) -> str | Expr:
    file = specifier.removesuffix(".rb") + ".rb"
    if specifier.startswith("."):
        return file_beside(layout, importer, file) or UNKNOWN
    loadable = [path for folder in _LOAD_PATH for path in layout.files_ending_with(folder + file)]
    return nearest_file(importer, loadable) or (file if file != importer and layout.exists(file) else OUTSIDE)


_COLLECTIONS = USUAL_NAMES._replace(
    element="at find first last max min next peek pop shift",
    elements="clone compact concat dup filter reject reverse select slice sort take to_a to_set uniq",
    visiting="collect count each filter_map find_index flat_map group_by map sum",
    scalar="index join",
    value="fetch",
    pairs="entries",
    copy="clone",
)

RUBY = Language(
    "ruby",
    (".rb", ".rake", ".gemspec", ".ru"),
    reader=f"{__name__}.declarations:RubyReader",
    find_module=_find_required,
    builtins=_STANDARD,
    constructors=("initialize",),
    prepends=True,
    collection_member=_COLLECTIONS.member,
    test_path_pattern=r"(^|/)test(/.*|[-_][^/]*)\.rb$",
    generated_path_pattern=r"(^|/)db/schema\.rb$|_pb\.rb$",
)
