"""Gathers the commands, and turns an expected failure into a message and an exit status."""

import atexit
import gc
import io
import os
import sys
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Annotated, Any

import typer
from typer.core import TyperGroup, TyperOption

from stamp_dagster import __version__
from stamp_dagster.cli import (
    budget,
    check,
    cluster,
    compare,
    explain,
    export,
    importing,
    judge,
    label,
    publish,
    run,
    score,
    screen,
    seal,
    seat,
    tune,
    watch,
    workspace,
)
from stamp_dagster.cli.stops import explain_stops
from stamp_dagster.core.errors import StampError
from stamp_dagster.core.terminal import warn

WORK: dict[str, dict[str, Any]] = {
    "Try a judge": {
        "score": score.score,
        "init": workspace.init,
        "import": importing.import_volume,
        "judge": judge.app,
        "check": check.check,
        "seal": seal.seal,
        "amend": seal.amend,
        "run": run.run,
    },
    "Label": {"label": label.app},
    "Improve it": {"tune": tune.tune, "compare": compare.compare},
    "Attack it": {"screen": screen.screen},
    "Use it": {"seat": seat.app, "watch": watch.watch},
    "Publish": {
        "explain": explain.explain,
        "export": export.export,
        "sql": explain.sql,
        "publish": publish.publish,
        "verify": publish.verify,
        "correct": publish.correct,
    },
    "Operate": {
        "ui": workspace.ui,
        "budget": budget.budget,
        "record": cluster.record,
        "cluster": cluster.cluster,
        "worker": cluster.worker,
    },
}
"""The commands in the order of the work. Each heading is the title of a guide."""


class _Group(TyperGroup):
    def headings(self) -> Mapping[str, Iterable[str]]:
        return {"Commands": self.commands}

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """Each has the whole of its first sentence, which Typer would cut to fit a line."""
        width = max(map(len, self.commands))
        for heading, names in self.headings().items():
            with formatter.section(heading):
                formatter.write_dl(
                    [(name.ljust(width), self.commands[name].get_short_help_str(sys.maxsize)) for name in names]
                )


class _Commands(_Group):
    def headings(self) -> Mapping[str, Iterable[str]]:
        return WORK

    def invoke(self, ctx: Any) -> Any:
        """Faults are read here because Typer, further out, would answer Ctrl-C with an exit status of its own."""
        with explain_stops():
            return super().invoke(ctx)

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        for option, times in _repeated_options(self, args).items():
            print(f"Warning: {option} is given {times} times, and only the last is used.", file=sys.stderr)
        return super().parse_args(ctx, args)


def _repeated_options(command: Any, args: list[str]) -> dict[str, int]:
    """Of the options that take one value."""
    while args and args[0] in getattr(command, "commands", ()):
        command = command.commands[args[0]]
        args = args[1:]
    _, _, given = command.make_parser(typer.Context(command, resilient_parsing=True)).parse_args(list(args))
    counts = Counter(one.opts[0] for one in given if isinstance(one, TyperOption) and not (one.multiple or one.is_flag))
    return {option: times for option, times in counts.items() if times > 1}


app = typer.Typer(
    cls=_Commands,
    help="Show whether a model that grades other models deserves its seat.",
    epilog="New here? `stamp init DIR --examples` makes a workspace to try things in. `stamp COMMAND --help` lists a "
    "command's options.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # They print local variables, which may hold a key.
)
for commands in WORK.values():
    for name, command in commands.items():
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, cls=_Group)
        else:
            app.command(name)(command)


def _print_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Options that come before any command."""


@cache
def _command() -> Any:
    """Typer would read every signature again each time that one process runs a command."""
    return typer.main.get_command(app)


def main() -> None:
    # The bootstrap's matrices are narrow, so more BLAS threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(50_000)  # The default scans Dagster's and pandas' many long-lived objects over and over.
    sys.setswitchinterval(0.0002)  # With the default, a thread that computes delays each reply by 5 ms at a time.
    atexit.register(gc.freeze)  # Collecting them at exit takes over a second.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        _command()(prog_name="stamp")
    except StampError as error:
        warn(str(error))
        sys.exit(error.exit_status)
