"""``stamp check``."""

from stamp_dagster.cli.options import VolumeName
from stamp_dagster.core.money import dollars
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.terminal import say
from stamp_dagster.core.words import counted


def check(name: VolumeName) -> None:
    """Validate a volume, estimate its cost and suggest a cap. It counts cut draws too, and makes no paid call."""
    from stamp_dagster.pipeline import read_volume
    from stamp_dagster.report.terminal import print_blocks
    from stamp_dagster.studies import declared
    from stamp_dagster.studies.grading.estimate import estimate_volume, spent_usd, suggested_cap_usd
    from stamp_dagster.studies.grading.report import about_exposure, estimate_tables
    from stamp_dagster.studies.volume.report import about_split
    from stamp_dagster.studies.volume.sealing import before_sealing
    from stamp_dagster.studies.watch.check import about_cost

    workspace = Workspace.current()
    volume = read_volume(workspace, name)
    study = volume.study
    estimates = estimate_volume(workspace, volume, declared("budget", "cells_to_budget_for"))
    sizes = {} if volume.bank is None else {"question": len(volume.bank), "model": len(study.models)}
    sizes |= {"draw": len(volume.draws), "label": len(volume.labels), "judge": len(study.roster)}
    say(f"{name} is valid: {', '.join(counted(n, noun) for noun, n in sizes.items())}.")
    if study.split:
        say(about_split(study.split))
    for warning in (*study.warnings, *before_sealing(workspace, volume)):
        say(f"Note: {warning}")
    if not estimates:
        return say("It calls no judge, so it costs nothing.")
    if study.on_dev:
        needs = "" if study.may_call else ", and need exploratory = true"
        say(f"These calls are on dev items{needs}. Check {name} again once it is sealed.")
    elif not study.may_call:
        how = f"seal it (`stamp seal {name} --by NAME`) or set exploratory = true"
        say(f"Before it can call a {study.whom_it_calls}, {how}.")
    print_blocks(estimate_tables(estimates))
    if study.called and volume.to_come is not None and len(volume.to_come):
        say(
            "Answers still to come count at their model's max_tokens in a judge's worst case. Their cuts are not known."
        )
    if not any(one.allowance_usd for one in estimates):
        return say("\nIts calls are free, so it needs no cap.")
    spent = spent_usd(workspace, name)
    cap = suggested_cap_usd(spent, estimates, study.plan.halt_at)
    say(f"\nSuggested cap: cap_usd = {cap:.2f} (the plan has {study.plan.cap_usd:g}, and {dollars(spent)} is spent).")
    room = study.plan.cap_usd - spent
    for sentence in (*about_exposure(estimates, room if room > 0 else cap - spent), *about_cost(workspace, volume)):
        say(sentence)
