"""One drift check: each watched judge is asked afresh, and set against its trial. It needs only the record."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import pandas as pd

from stamp_dagster.calls.caller import Caller
from stamp_dagster.calls.cells import GradingCell, second_attempts
from stamp_dagster.calls.watcher import Watcher
from stamp_dagster.core.attempts import last_attempts
from stamp_dagster.core.errors import InputError
from stamp_dagster.core.money import dollars
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.volume import Volume
from stamp_dagster.formats.lengths import as_stored
from stamp_dagster.record.drift_checks import DriftCheck, JudgeCheck, ModelChange, drift_register, read_checks
from stamp_dagster.record.journal.ledger import Ledger, now
from stamp_dagster.stats.paired import p_at_least
from stamp_dagster.studies.grading.asking import journalled
from stamp_dagster.studies.grading.estimate import estimate_calls, suggested_cap_usd
from stamp_dagster.studies.grading.fit import chosen_checkpoint, count_cuts
from stamp_dagster.studies.grading.stages import grading_cells
from stamp_dagster.studies.intake.evidence import Evidence
from stamp_dagster.studies.watch.piles import Pile, alarm_level, piles_of
from stamp_dagster.studies.watch.plan import PURSE, WatchStudy

STAGE = "watch"


class Checked(NamedTuple):
    check: DriftCheck
    why_stopped: list[str]


@dataclass(frozen=True)
class Baseline:
    """What a judge said of the sample when it was tried."""

    caller: Caller
    piles: list[Pile]
    cells: list[GradingCell]
    attempts: pd.DataFrame
    draws: pd.DataFrame
    labels: pd.DataFrame


def run_check(workspace: Workspace, volume: Volume[WatchStudy], watcher: Watcher) -> Checked:
    """One that is not finished is taken up again on the same day (UTC), under the same cap."""
    study = volume.study
    study.refuse_unsealed_calls()
    day = now()[:10]
    done = sum(one.complete for one in read_checks(workspace) if one.volume == study.volume and day in one.check)
    name = f"{day}.{done + 1}"
    judges = []
    stops = []
    with Ledger(workspace.record) as ledger, watcher.catching_interrupts():
        for baseline in _baselines(workspace, ledger, volume):
            caller = replace(baseline.caller, watcher=watcher, purse=f"{PURSE}-{name}")
            first = caller.ask(STAGE, baseline.cells)
            stop = caller.stop
            second = caller.ask(STAGE, second_attempts(baseline.cells, first))
            stops += [one.reason for one in (stop, caller.stop) if one]
            judges.append(_check_judge(study, baseline, last_attempts(first, second), pd.concat([first, second])))
    alarm = any(one.alarm for one in judges)
    check = DriftCheck(volume=study.volume, check=name, at=now(), alarm=alarm, complete=not stops, judges=judges)
    drift_register(workspace).add(check)
    if not stops:
        return Checked(check, [])
    to_go_on = f"The check is not finished. Today, `stamp watch {study.volume}` takes it up again, and repeats no call."
    return Checked(check, [*dict.fromkeys(stops), to_go_on])


def about_cost(workspace: Workspace, volume: Volume[WatchStudy]) -> list[str]:
    """What a check would cost. There is nothing to say until one could be made, or if it is free."""
    if volume.study.plan.watch is None:
        return []
    with suppress(InputError), Ledger(workspace.record) as ledger:
        baselines = _baselines(workspace, ledger, volume)
        estimates = [estimate_calls(replace(one.caller, purse=PURSE), one.cells) for one in baselines]
        if cap := suggested_cap_usd(0, estimates, volume.study.plan.halt_at):
            then = dollars(round(sum(one.attempts["cost_usd"].sum() for one in baselines), 9))
            return [
                f"A drift check's calls cost {then} in the trial. Suggested cap under [watch]: cap_usd = {cap:.2f}."
            ]
    return []


def _baselines(workspace: Workspace, ledger: Ledger, volume: Volume[WatchStudy]) -> list[Baseline]:
    """Raises ``InputError`` unless every watched judge can be checked. It makes no paid call."""
    study = volume.study
    if study.plan.watch is None:
        raise InputError(
            f'{study.volume} watches no judge. Add [watch] to its volume.toml, with judges = ["NAME"] and a cap_usd.'
        )
    volume = as_stored(volume.in_use())
    judges = dict.fromkeys(study.plan.watch.judges)
    return [_baseline(volume, Caller(workspace, ledger, study, judge, study.judges[judge])) for judge in judges]


def _baseline(volume: Volume[WatchStudy], caller: Caller) -> Baseline:
    study = volume.study
    judge = caller.name
    labels = volume.labels
    labelled = set(labels.loc[labels["labeller"].isin(study.reference_labellers), "draw_id"])
    fit = count_cuts(study, caller, volume.draws, labels)
    caller = replace(caller, file=chosen_checkpoint(study, judge, fit))
    cells = [cell for cell in grading_cells(study, volume.draws, labels) if cell.draw_id in labelled]
    if (attempts := journalled(caller, cells, fit)) is None:
        raise InputError(
            f"{judge}, as its file now stands, has not graded {study.volume}'s labelled draws, so there is nothing to "
            f"set a check against. Run `stamp run {study.volume}` first."
        )
    evidence = Evidence(volume.draws, labels, attempts, fit=fit, live=study.live)
    piles = [pile for one in study.criteria for pile in piles_of(study, evidence.on(one), one, judge)]
    sample = {(draw, pile.criterion.id) for pile in piles for draw in evidence.all_draws.draw_ids[pile.draws]}
    if not sample:
        raise InputError(f"No draw of {study.volume} has both a label and a verdict from {judge}. Label some first.")
    cells = [cell for cell in cells if (cell.draw_id, cell.criterion_id) in sample]
    attempts = attempts[[key in sample for key in zip(attempts["draw_id"], attempts["criterion_id"], strict=True)]]
    return Baseline(caller, piles, cells, attempts, volume.draws, labels)


def _check_judge(study: WatchStudy, baseline: Baseline, scored: pd.DataFrame, every: pd.DataFrame) -> JudgeCheck:
    """A judge can also drift into replies that can't be read, which no pile's test would see."""
    judge = baseline.caller.name
    level = alarm_level(len(baseline.piles))
    evidence = Evidence(baseline.draws, baseline.labels, scored)
    piles = [pile.check(evidence.on(pile.criterion).judge(judge), level) for pile in baseline.piles]
    settled = scored[scored["stopped"].isna()]
    unusable = int(settled["verdict"].isna().sum())
    unusable_alarm = p_at_least(unusable, len(settled), study.plan.intake.max_unusable_share) < level
    return JudgeCheck(
        judge=judge,
        seated=judge in study.seated,
        alarm=unusable_alarm or any(pile.alarm for pile in piles),
        piles=piles,
        level=level,
        asked=len(settled),
        unusable=unusable,
        unusable_alarm=unusable_alarm,
        owed=len(scored) - len(settled),
        changes=list(_changes(baseline.attempts, scored)),
        cost_usd=round(float(every["cost_usd"].sum()), 9),
    )


def _changes(then: pd.DataFrame, now: pd.DataFrame) -> Iterator[ModelChange]:
    """A router may use fewer providers in one week than in another, so only a new name is a change."""
    for column in ("model", "provider"):
        before, after = (set(table[column]) - {""} for table in (then, now))
        if after - before:
            yield ModelChange(of=column, then=sorted(before), now=sorted(after))
