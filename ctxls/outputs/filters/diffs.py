"""Ranks unified diffs as data, so that no other filter claims a line of one, whatever that line quotes."""

from ctxls.base.lazy_patterns import lazy
from ctxls.outputs.ranking.ranked_output import OutputSection, Rank, RankedOutput

_START = lazy(r"diff --(?:git \"?\w/.* \"?\w/(.*?)\"?|git \S++ (.*)|cc (.*))$|--- (\S.*)")
_HEADER = lazy(r"index |--- |\+\+\+ |(?:new|deleted|old) (?:file )?mode |(?:dis)?similarity |rename |copy |Binary ")
_HUNK = lazy(r"@@ -\d++(?:,(\d{1,9}+))? \+\d++(?:,(\d{1,9}+))? @@|@@@ ")


class _FileDiff:
    added = removed = 0
    is_counted = True  # false for a diff of words or of a merge, and for one that was cut short


def mark(output: RankedOutput) -> None:
    if not output.contains_any("diff --git ", "diff --cc ", "\n@@ -"):
        return
    files = []
    for at, start in output.unclaimed_matches(_START):
        following = "".join(output.lines[at + 1 : at + 2])
        if start[4] and not following.startswith("+++ "):
            continue
        path = following[4:].partition("\t")[0] if start[4] else start[1] or start[2] or start[3]
        files.append(file := _FileDiff())
        output.mark(range(at, _count_file_diff(output, at, file)), Rank.DATA)
        is_counted = file.is_counted and output.sample.complete
        output.sections.append(OutputSection(at, f"{path} +{file.added} -{file.removed}" if is_counted else path))
    if files and output.sample.complete and all(file.is_counted for file in files):
        added, removed = sum(file.added for file in files), sum(file.removed for file in files)
        output.totals.append(f"[File diffs: {len(files):,}; lines added: {added:,}; lines removed: {removed:,}]")


def _count_file_diff(output: RankedOutput, start: int, file: _FileDiff) -> int:
    """Count a file's lines, and return the index after them. A hunk is as long as its header says."""
    lines = output.lines
    at = output.lines_while(start + 1, _HEADER).stop
    if at == start + 1:  # its header is not as git writes it
        file.is_counted = False
    while at < len(lines) and (hunk := _HUNK.match(lines[at])):
        is_merge = hunk[0] == "@@@ "
        old, new = (len(lines), len(lines)) if is_merge else (int(hunk[1] or 1), int(hunk[2] or 1))
        changed = file.added + file.removed
        at += 1
        while at < len(lines):
            sign = "\\" if at in output.continuations else lines[at][:1] or " "
            if sign != "\\" and (sign not in " +-" or (old <= 0 and new <= 0)):
                break
            if sign == "+":
                new, file.added = new - 1, file.added + 1
            elif sign == "-":
                old, file.removed = old - 1, file.removed + 1
            elif sign == " ":
                old, new = old - 1, new - 1
            at += 1
        if old or new or changed == file.added + file.removed:
            file.is_counted = False
    return at
