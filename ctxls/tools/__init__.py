"""The tools that an agent can call, through MCP, the extension and ChatMemory alike.

Each module here is one tool, named after it, and defines `TOOL`. The package `calling` finds and runs them.
"""
