"""``stamp judge``."""

from datetime import datetime
from typing import Annotated

import typer

from stamp_dagster.cli.try_out import try_judge
from stamp_dagster.cli.workspace import current_workspace
from stamp_dagster.core.errors import InputError
from stamp_dagster.core.terminal import say

app = typer.Typer(help="Draft a judge's file, or try it with one call.", no_args_is_help=True, rich_markup_mode=None)
app.command("try")(try_judge)


@app.command()
def draft(
    name: Annotated[str, typer.Argument(metavar="NAME", help="What volumes will call the judge.")],
    model: Annotated[str, typer.Argument(metavar="MODEL", help="Its id on OpenRouter, as vendor/model.")],
    base_url: Annotated[str | None, typer.Option(metavar="URL", help="Instead of OpenRouter's own address.")] = None,
) -> None:
    """Draft resources/judges/NAME.toml from OpenRouter's listing. It makes no paid call, and overwrites nothing."""
    from stamp_dagster.calls.http.draft import draft_judge_file
    from stamp_dagster.core.section import typed_judge_name

    workspace = current_workspace()
    path = workspace.resources / "judges" / f"{typed_judge_name(name, 'NAME')}.toml"
    for other in path.parent.glob("*"):
        if other.name.casefold() == path.name.casefold():
            raise InputError(f"{workspace.relative(other)} is already there. Edit it, or choose another name.")
    drafted = draft_judge_file(model.strip(), base_url, datetime.now().astimezone().date())
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(drafted.text.encode())
    except OSError as error:
        raise InputError(f"{workspace.relative(path)} can't be written ({error.strerror}).") from error
    say(f"Drafted {workspace.relative(path)}.")
    for warning in drafted.warnings:
        say(f"Warning: {warning}")
    say("Next: check it, and fill in the keys that are comments. Only a person can read the licence and data terms.")
