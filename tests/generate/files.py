"""Lists the generated files, each with the function that gives its text."""

from tests.generate import reference, tool_lists, typescript
from tests.support.project import REPOSITORY

GENERATED = {
    "client-vscode/src/protocol.ts": typescript.module,
    "client-vscode/package.json": tool_lists.manifest,
    "client-vscode/package.nls.json": tool_lists.english_texts,
    "client-vscode/package.nls.zh-cn.json": tool_lists.chinese_texts,
    "ctxls/protocol/tool_names.py": tool_lists.python_module,
    "docs/protocol.md": reference.page,
}


def stale_files():
    """Return the text that each stale or missing file should have, by its path."""
    wanted = {path: make() for path, make in GENERATED.items()}
    return {
        path: text
        for path, text in wanted.items()
        if not (REPOSITORY / path).exists() or (REPOSITORY / path).read_text(encoding="utf-8") != text
    }
