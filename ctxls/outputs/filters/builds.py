"""Ranks what make, CMake and Ninja print as they go. `diagnostics` ranks the compiler's errors."""

from ctxls.base.lazy_patterns import lazy
from ctxls.outputs.ranking.ranked_output import Rank, RankedOutput

_NOISE = lazy(
    r"(?:libtool: compile: ++)?(?:\S*[/-])?(?:gcc|g\+\+|cc|c\+\+|clang|clang\+\+)(?:-\d++)? (?:.* )?-[co] "
    r"|g?make\[\d++\]: (?:Entering|Leaving) directory |  (?:CC|CXX|AR) {2,}\S++$"
    r"|\[(?: *+\d++%|\d++/\d++)\] (?:Building \w++ object|Compiling \S++ object|Built target) "
)
_KEYWORDS = (" -c ", " -o ", "ing directory", "  CC", "  CXX", " object ")
_ASKING_FOR_COMMANDS = frozenset("-n --just-print --recon -t -v --verbose --trace V=1 VERBOSE=1".split())


def mark(output: RankedOutput) -> None:
    if output.command.flags & _ASKING_FOR_COMMANDS or not output.contains_any(*_KEYWORDS):
        return
    if steps := output.mark_all(_NOISE, Rank.NOISE):
        output.add_kind("build")
        output.mark(steps[-1], Rank.DETAIL)  # it shows how far the build came
