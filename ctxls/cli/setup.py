"""Defines the commands `ctxls setup`, `pause`, `resume` and `doctor`."""

import click

from ctxls.base.pausing import is_paused, set_paused
from ctxls.cli.options import json_option, open_workspace, print_json
from ctxls.hosts import hosts_with
from ctxls.protocol.setup_records import Check, HostStatus, SetupResult

_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_LEVEL_COLOURS = {"ok": "green", "note": "yellow", "problem": "red"}


def _print_hosts(hosts: list[HostStatus]) -> None:
    rows = [("HOST", "AGENT", "FOUND", "PROJECT", "USER")] + [
        (h["host"], h["title"], "yes" if h["present"] else "no", h["project"]["state"], h["user"]["state"])
        for h in hosts
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())
    hint = "Attach one with `ctxls setup HOST`; add --user for all your projects, or --dry-run to look."
    click.echo(f"\n{hint}", err=True)


def _print_result(result: SetupResult) -> None:
    without_diff = [file for file in result["files"] if file["own"] and not result["dry_run"]]
    for file in result["files"]:
        if file not in without_diff:
            for line in file["diff"].split("\n")[:-1]:
                click.secho(line, fg=_DIFF_COLOURS.get(line[:1]))
    for file in without_diff:
        click.echo(f"{file['action'].title()}d {file['path']}")
    title, where = result["title"], "this project" if result["scope"] == "project" else "all your projects"
    if result["provided_by"] and not result["remove"] and not (result["files"] and result["dry_run"]):
        summary = f"{title} needs no set-up: {result['provided_by']} provides it all."
    elif not result["files"]:
        summary = f"{title} is {'not' if result['remove'] else 'already'} set up for {where}. Nothing was changed."
    elif result["dry_run"]:
        summary = "This was a dry run: nothing was changed."
    elif result["remove"]:
        summary = f"{title} is no longer set up for {where}."
    else:
        summary = f"{title} is set up for {where}. {result['next']}".rstrip() + "\nThen check it with `ctxls doctor`."
    click.echo(summary, err=True)


def _print_checks(checks: list[Check]) -> None:
    for check in checks:
        level = click.style(f"{check['level']:8}", fg=_LEVEL_COLOURS[check["level"]])
        click.echo(f"{level} {check['subject']:11} {check['message']}")
        if check["fix"]:
            click.echo(f"{'':20} Fix: {check['fix']}")
    count = sum(check["level"] == "problem" for check in checks)
    click.echo(f"\n{count or 'No'} problem{'' if count == 1 else 's'} found.")


@click.command(
    epilog=f"The hosts are: {', '.join(hosts_with('setup'))}.",
    short_help="Attach ctxls to an agent, or list the hosts.",
)
@click.argument("host", required=False, shell_complete=click.Choice(hosts_with("setup")).shell_complete)
@click.option("--user/--project", help="For all your projects, or for this one (the default).")
@click.option("--dry-run", is_flag=True, help="Show the change, and make none.")
@click.option("--remove", is_flag=True, help="Take it back.")
@json_option
def setup(host: str | None, user: bool, dry_run: bool, remove: bool, as_json: bool) -> None:
    """Attach ctxls to an agent: its MCP server, hooks and instructions. With no HOST, list the hosts."""
    from ctxls.setup.service import host_statuses, set_up

    root = open_workspace().root
    if host is not None:
        result = set_up(root, host, "user" if user else "project", remove=remove, dry_run=dry_run)
        if as_json:
            print_json(result)
        else:
            _print_result(result)
    elif remove:
        raise click.UsageError(f"--remove needs a HOST: one of {', '.join(hosts_with('setup'))}.")
    elif as_json:
        print_json(host_statuses(root))
    else:
        _print_hosts(host_statuses(root))


@click.command(short_help="Turn every intervention off, everywhere.")
def pause() -> None:
    """Turn every intervention off, in all agents and workspaces at once."""
    set_paused(True)
    click.echo("Paused: ctxls pins, injects and trims nothing until `ctxls resume`. Its tools still answer.")


@click.command()
def resume() -> None:
    """Undo `ctxls pause`."""
    was_paused = is_paused()
    set_paused(False)
    click.echo("Resumed." if was_paused else "ctxls was not paused.")


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Check the whole chain, and name the fix for each problem. It exits with 1 if there is one."""
    diagnosis = open_workspace().doctor.diagnose()
    if as_json:
        print_json(diagnosis)
    else:
        _print_checks(diagnosis["checks"])
    if not diagnosis["ok"]:
        raise SystemExit(1)
