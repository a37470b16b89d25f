"""``stamp budget``."""

from math import isfinite
from typing import Annotated

import typer

from stamp_dagster.cli.options import volume_name
from stamp_dagster.core.errors import InputError
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.terminal import say


def budget(
    volume: Annotated[str | None, typer.Argument(help="A folder under assets/. Default: all of them.")] = None,
    reconcile: Annotated[
        str | None, typer.Option(metavar="JUDGE", help="Settle this judge's unconfirmed calls in the volume.")
    ] = None,
    billed_usd: Annotated[
        float | None, typer.Option(min=0, max=1e6, help="What the provider billed for those calls, in all.")
    ] = None,
    by: Annotated[str | None, typer.Option(metavar="NAME", help="Who checked the provider's bill.")] = None,
) -> None:
    """Show spending by volume, judge and stage. It also reconciles calls whose cost is not confirmed."""
    from stamp_dagster.calls.budget import read_caps, read_workspace_cap, volume_of
    from stamp_dagster.core.money import dollars
    from stamp_dagster.pipeline import study_model
    from stamp_dagster.record.journal import spending
    from stamp_dagster.record.journal.ledger import Account, Ledger
    from stamp_dagster.report.terminal import print_table
    from stamp_dagster.studies.grading.report import ledger_table

    workspace = Workspace.current()
    name = volume and volume_name(volume)
    if not Ledger.exists(workspace.record) and reconcile is None:
        return say("No judge has been called in this workspace, so nothing is spent.")
    with Ledger(workspace.record) as ledger:
        if (reconcile, billed_usd, by) != (None, None, None):
            if not (name and reconcile and by and billed_usd is not None and isfinite(billed_usd)):
                raise InputError("To reconcile, give: stamp budget VOLUME --reconcile JUDGE --billed-usd USD --by NAME")
            calls, assumed = spending.reconcile(ledger, Account(name, reconcile), billed_usd, by)
            say(f"{calls:,} calls that counted as {dollars(assumed / 1e9)} now count as {dollars(billed_usd)}.")
        table = spending.spending(ledger)
    table = table[table["volume"].map(volume_of) == volume_of(name)] if name else table
    print_table(ledger_table(table))
    say()
    for one, spent in table.groupby("volume")["spent_nano"].sum().items():
        own = read_caps(workspace, str(one), study_model().plan_model()).volume
        say(f"{one}: {dollars(spent / 1e9)} of a {dollars(own.usd)} cap.")
    if name is None and (cap := read_workspace_cap(workspace)):
        say(f"Workspace: {dollars(table['spent_nano'].sum() / 1e9)} of a {dollars(cap.usd)} cap.")
    for one, judge, calls in table.groupby(["volume", "judge"])["unconfirmed_calls"].sum().reset_index().to_numpy():
        if calls:
            say(
                f"{calls:,} of {judge}'s calls count at their worst case. Once you have seen the provider's bill: "
                f"stamp budget {one} --reconcile {judge} --billed-usd USD --by NAME"
            )
