"""A real MCP client, with `ctxls mcp` as its subprocess."""

import os

from mcp import Client, StdioServerParameters, types

from tests.support.project import CTXLS


def connect(project, name="test"):
    server = StdioServerParameters(command=CTXLS[0], args=[*CTXLS[1:], "mcp"], cwd=project.root, env=dict(os.environ))
    return Client(server, client_info=types.Implementation(name=name, version="1"))


async def call(client, tool, failing=False, **arguments):
    result = await client.call_tool(tool, arguments)
    [content] = result.content
    assert result.structured_content is None
    assert result.is_error == failing, content.text
    return content.text
