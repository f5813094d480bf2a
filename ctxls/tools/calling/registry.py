"""Finds the tools: one in each module of `ctxls.tools`."""

import pkgutil
from importlib import import_module

from ctxls import tools
from ctxls.tools.calling.arguments import BadArguments
from ctxls.tools.calling.tool import Tool

_names = sorted(module.name for module in pkgutil.iter_modules(tools.__path__) if not module.ispkg)
_found = {name: import_module(f"{tools.__name__}.{name}").TOOL for name in _names}
TOOLS: dict[str, Tool] = dict(sorted(_found.items(), key=lambda each: each[1].position))


def tool_named(name: str) -> Tool:
    if name not in TOOLS:
        raise BadArguments(f"There is no tool {name[:100]!r}. The tools are: {', '.join(TOOLS)}.")
    return TOOLS[name]
