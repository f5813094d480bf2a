"""cargo's progress, its tests and Rust's panics. The compiler's errors are diagnostics."""

from ctxls.base.lazy_patterns import lazy
from ctxls.outputs.filters.traces import place_among
from ctxls.outputs.sheet import OutputPart, Rank, Sheet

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
_LIVE = lazy(r"test (.+) \.\.\. FAILED$")
_IGNORED = lazy(r"test .* \.\.\. ignored(.*)")
_SUCCESSES = lazy(r"successes:$")
_AFTER_SUCCESSES = lazy(r"successes:$|failures:$|test result: ")
_END = lazy(r"---- |failures:$|test result: ")


def mark(sheet: Sheet) -> None:
    if not sheet.holds("test result: ", " Compiling ", " Checking ", "panicked at", "\nrunning "):
        return
    lines, reported = sheet.lines, set()
    for at, _ in sheet.each(_SUCCESSES):  # --show-output gives what passing tests printed, and then their names
        block = sheet.until(at + 1, _AFTER_SUCCESSES)
        sheet.mark([at, *block], Rank.DATA if any(_TITLE.match(lines[line]) for line in block) else Rank.NOISE)
    for at, ignored in sheet.each(_IGNORED):
        sheet.skip([at], ignored[1])
    for at, panic in sheet.each(_PANIC):
        words = sheet.until(at + 1, _MESSAGE_END, 40)
        sheet.mark(words, Rank.CONTEXT)
        if lines[words.stop : words.stop + 1] == ["stack backtrace:"]:
            trace = sheet.run(words.stop + 1, _BACKTRACE)
            sheet.mark(trace, Rank.NOISE)
            place_among(sheet, [line for line in trace if lines[line].lstrip().startswith("at ")])
        message = OutputPart(panic[2]) if panic[2] else sheet.part(*words[:3])
        sheet.fail(sheet.part(at, text=panic[1]), message, OutputPart(panic[3]))
        reported.add(panic[1])
    for at, title in sheet.each(_TITLE):
        words_of_test = [line for line in sheet.until(at + 1, _END) if lines[line] and sheet.free(line)]
        sheet.mark(at, Rank.CONTEXT)
        if title[1] not in reported:  # it returned an error, or did not panic when it should
            sheet.fail(sheet.part(at, text=title[1]), sheet.part(*words_of_test[-1:]))
            reported.add(title[1])
    for at, found in sheet.each(_LIVE):
        if found[1] in reported or not sheet.fail(sheet.part(at, text=found[1])):
            sheet.mark(at, Rank.NOISE)
    sheet.mark([at for at, line in enumerate(lines) if line[:4] == "    " and line[4:] in reported], Rank.NOISE)
    if sheet.mark_all(_NOISE, Rank.NOISE) + sheet.mark_all(_SUMMARY, Rank.SUMMARY) or reported:
        sheet.saw("cargo")
