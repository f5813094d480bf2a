"""Checks the expected edges that a test's project has in comments beside the calls that make them.

`@calls SCOPE` says that the line is a resolved caller of SCOPE, `@may SCOPE` that it is a possible one, and
`@not SCOPE` that it is none. A line may have several marks.
"""

import re

from ctxls.code.service.callers import find_calls

_MARK = re.compile(r"@(calls|may|not) (\S+)")
_CERTAINTY = {"resolved": "calls", "possible": "may"}


def check_marks(project):
    expected, found, callers = [], [], {}
    for file in sorted(path for path in project.root.rglob("*") if path.is_file() and ".git" not in path.parts):
        path = file.relative_to(project.root).as_posix()
        for number, line in enumerate(file.read_text().split("\n"), 1):
            for mark, scope in _MARK.findall(line):
                if scope not in callers:
                    listed = find_calls(project.workspace.code, scope)
                    callers[scope] = {(each.path, each.line): _CERTAINTY[each.certainty] for each in listed}
                expected.append(f"{path}:{number} {mark} {scope}")
                found.append(f"{path}:{number} {callers[scope].get((path, number), 'not')} {scope}")
    assert expected, "the project has no marks"
    assert found == expected
