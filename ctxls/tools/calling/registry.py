"""Finds the tools: one in each module of `ctxls.tools`."""

import pkgutil
from importlib import import_module

from ctxls import tools
from ctxls.tools.calling.arguments import BadArguments
from ctxls.tools.calling.tool import Tool


def _find_tools() -> dict[str, Tool]:
    names = [module.name for module in pkgutil.iter_modules(tools.__path__) if not module.ispkg]
    found = [(name, import_module(f"{tools.__name__}.{name}").TOOL) for name in sorted(names)]
    return dict(sorted(found, key=lambda each: each[1].position))


TOOLS = _find_tools()


def tool_named(name: str) -> Tool:
    if name not in TOOLS:
        raise BadArguments(f"There is no tool {name[:100]!r}. The tools are: {', '.join(TOOLS)}.")
    return TOOLS[name]
