"""The MCP server. Answers are plain text: given structured content too, hosts show the model only that."""

from functools import partial
from typing import Any

import anyio
import anyio.to_thread
from mcp import MCPError, types
from mcp.server import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from ctxls import __version__
from ctxls.base.agent_key import AgentKey
from ctxls.base.errors import CtxlsError
from ctxls.base.secrets import mask_secrets
from ctxls.mcp.limited_stdin import LimitedStdin
from ctxls.tools.calling.registry import TOOLS, tool_named
from ctxls.tools.calling.tool import Caller
from ctxls.workspace import Workspace

_INSTRUCTIONS = (
    "ctxls knows this project's code graph and the user's task. To read or trace code, call get_project_context, "
    "and ask for all that you need at once: a name, several (`A, B, C`), a call path (`A -> B`) or a question. "
    "Ask for @changes to review a diff, or before you finish an edit. The graph misses dynamic uses: before a rename "
    "or a removal, list every line that holds the name with @uses:NAME. Grep is better for a regex or one line."
)


def create_server(workspace: Workspace, agent_key: AgentKey) -> Server[Any]:
    async def list_tools(
        context: ServerRequestContext[Any], params: types.PaginatedRequestParams | None
    ) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[
                types.Tool(
                    name=name,
                    description=tool.description,
                    input_schema=tool.schema,
                    # `update_task` is not only additive, but hosts ask the user about each "destructive" call.
                    annotations=types.ToolAnnotations(
                        read_only_hint=tool.read_only, destructive_hint=False, open_world_hint=False
                    ),
                    _meta={"anthropic/alwaysLoad": True},  # or Claude Code hides it behind a search
                )
                for name, tool in TOOLS.items()
            ]
        )

    async def call(context: ServerRequestContext[Any], params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            tool_named(params.name)
        except CtxlsError as error:  # the protocol's error. A wrong argument is the model's to read and correct
            raise MCPError(types.INVALID_PARAMS, mask_secrets(str(error))) from None
        client = context.session.client_params
        name = client.client_info.name if client else ""
        work = partial(workspace.tools.call, params.name, params.arguments, Caller.through_mcp(agent_key, name))
        try:
            text, failed = await anyio.to_thread.run_sync(work, abandon_on_cancel=True), False
        except CtxlsError as error:
            text, failed = mask_secrets(str(error)), True
        text = text.encode(errors="replace").decode()  # a lone surrogate, as from a path, would end the transport
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=failed)

    return Server("ctxls", version=__version__, instructions=_INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call)


def serve(workspace: Workspace, agent_key: AgentKey) -> None:
    """Serve until stdin closes."""
    server = create_server(workspace, agent_key)

    async def run() -> None:
        # Given a stream, the SDK leaves stdin to children. Every child of ours is given a stdin of its own.
        async with stdio_server(LimitedStdin(lambda error: writing.send(error))) as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    anyio.run(run)
