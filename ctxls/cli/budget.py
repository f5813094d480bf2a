"""`ctxls budget`."""

import click

from ctxls.cli.options import json_option, open_workspace, print_json, shared_options, speaker
from ctxls.identity import DRAFT

_MOST_ITEMS = 10


@click.command()
@click.option("--reset", is_flag=True, help="Start counting afresh, as for a new chat.")
@json_option
@shared_options
def budget(reset: bool, as_json: bool) -> None:
    """Show the tokens that ctxls has sent and staged, against the ceiling."""
    workspace, who = open_workspace(), speaker()
    if reset:
        workspace.ledger(who).reset()
    staged = workspace.staged(workspace.cursor_scope() if who == DRAFT else None, wait=False)
    figures = workspace.budget(staged, who).as_json()
    if as_json:
        print_json(figures)
        return
    total, ceiling = figures["total"], figures["ceiling"]
    against = f" of {ceiling:,} ({total / ceiling:.0%})" if ceiling else ""
    lines = [f"{total:,}{against} tokens, {figures['source']}: {figures['sent']:,} sent, {figures['staged']:,} staged"]
    if figures["window"]:
        lines.append(
            f"Window: {figures['window']:,} ({', '.join(filter(None, [figures['model'], figures['windowSource']]))})"
        )
    else:
        lines.append("Window: unknown. Set window_tokens or model in .ctxls.toml.")
    if figures["conversation"]:
        lines.append(f"Conversation: {figures['conversation']}")
    if figures["saved"]:
        lines.append(f"Saved: about {figures['saved']:,} tokens, net of what was added and fetched again")
    for name in ("zones", "layers"):
        lines.append(f"{name.title()}: " + ", ".join(f"{key} {tokens:,}" for key, tokens in figures[name].items()))
    lines += (f"{each['tokens']:>8,}  {each['label']} ({each['via']})" for each in figures["items"][:_MOST_ITEMS])
    click.echo("\n".join([*lines, figures["covers"]]))
