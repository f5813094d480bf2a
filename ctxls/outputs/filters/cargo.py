"""Ranks cargo's progress, its tests and Rust's panics. `diagnostics` ranks the compiler's errors."""

from ctxls.base.lazy_patterns import lazy
from ctxls.outputs.filters.stack_traces import mark_frames
from ctxls.outputs.ranking.ranked_output import FailurePart, Rank, RankedOutput

_SUMMARY = lazy(r"test result: | ++Finished .* in \d|error: (?:could not compile|test failed)")
_NOISE = lazy(
    r" ++(?:Compiling|Checking|Downloaded|Downloading|Fresh|Adding) \S++ v\d"
    r"| ++(?:Updating|Locking|Downloading) .*(?:index|crates|packages)"
    r"|test .* \.\.\. ok$|running \d++ tests?$|[.i]{4,}(?: \d++/\d++)?$|stack backtrace:$|failures:$"
    r"|note: .*`RUST_BACKTRACE=|For more information about (?:this|an) error|Some errors have detailed"
)
_TITLE = lazy(r"---- (.+) stdout ----$")
_PANIC = lazy(r"thread '(.*)' (?:\(\d++\) )?panicked at (?:('.*'), )?(\S+:\d++:\d++):?$")
_MESSAGE_END = lazy(r"$|stack backtrace:|note: |thread '|---- ")
_BACKTRACE = lazy(r" ++\d++: | ++at ")
_FAILED_IN_PROGRESS = lazy(r"test (.+) \.\.\. FAILED$")
_IGNORED = lazy(r"test .* \.\.\. ignored(.*)")
_SUCCESSES = lazy(r"successes:$")
_AFTER_SUCCESSES = lazy(r"successes:$|failures:$|test result: ")
_END = lazy(r"---- |failures:$|test result: ")


def mark(output: RankedOutput) -> None:
    if not output.contains_any("test result: ", " Compiling ", " Checking ", "panicked at", "\nrunning "):
        return
    lines, reported = output.lines, set()
    # --show-output gives what passing tests printed, and then their names.
    for at, _ in output.unclaimed_matches(_SUCCESSES):
        block = output.lines_until(at + 1, _AFTER_SUCCESSES)
        output.mark([at, *block], Rank.DATA if any(_TITLE.match(lines[line]) for line in block) else Rank.NOISE)
    output.mark_all_skipped(_IGNORED)
    for at, panic in output.unclaimed_matches(_PANIC):
        words = output.lines_until(at + 1, _MESSAGE_END, 40)
        output.mark(words, Rank.CONTEXT)
        if lines[words.stop : words.stop + 1] == ["stack backtrace:"]:
            trace = output.lines_while(words.stop + 1, _BACKTRACE)
            output.mark(trace, Rank.NOISE)
            mark_frames(output, [line for line in trace if lines[line].lstrip().startswith("at ")])
        message = FailurePart(panic[2]) if panic[2] else output.failure_part(*words[:3])
        output.add_failure(output.failure_part(at, text=panic[1]), message, FailurePart(panic[3]))
        reported.add(panic[1])
    for at, title in output.unclaimed_matches(_TITLE):
        words_of_test = [line for line in output.lines_until(at + 1, _END) if lines[line] and output.is_unclaimed(line)]
        output.mark(at, Rank.CONTEXT)
        if title[1] not in reported:  # it returned an error, or did not panic when it should
            output.add_failure(output.failure_part(at, text=title[1]), output.failure_part(*words_of_test[-1:]))
            reported.add(title[1])
    output.add_unreported_failures(_FAILED_IN_PROGRESS, reported)
    output.mark([at for at, line in enumerate(lines) if line[:4] == "    " and line[4:] in reported], Rank.NOISE)
    if output.mark_all(_NOISE, Rank.NOISE) + output.mark_all(_SUMMARY, Rank.SUMMARY) or reported:
        output.add_kind("cargo")
