"""Keeps the UI true to the workspace between runs. Dagster's own staleness looks only one hop back, and at no file."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import dagster as dg

from stamp_dagster.assets.factory import CURRENT_CHECK, describe_stops
from stamp_dagster.automation.cursors import EVERY_TICK, Cursor
from stamp_dagster.automation.signs import inputs_sign, outputs_sign
from stamp_dagster.automation.work import empty_materialisation
from stamp_dagster.core.errors import InputError
from stamp_dagster.core.results import read_results
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.step import DIMENSIONS
from stamp_dagster.pipeline import graph
from stamp_dagster.publishing.bundle import bundle_folder
from stamp_dagster.publishing.pages import write_index
from stamp_dagster.record.drift_checks import DriftCheck, read_checks, standing_alarms
from stamp_dagster.record.journal.reading import read_journal, spent_by_volume
from stamp_dagster.resources.dagster_internals import report_check
from stamp_dagster.resources.partitions import VOLUMES, Partition
from stamp_dagster.resources.workspace import WorkspaceResource
from stamp_dagster.studies.watch.terminal import about
from stamp_dagster.warehouse.changes import changes_since, in_words
from stamp_dagster.warehouse.freshness import Freshness, Status, freshness_of
from stamp_dagster.warehouse.parquet import Part
from stamp_dagster.warehouse.stored import stored_parts

STALE = "STALE"
DRIFT = "drift check"
EVENTS_A_TICK = 400
_HEADLINES = ("figures", "report")
Event = dg.AssetMaterialization | dg.AssetObservation | dg.AssetCheckEvaluation


@dataclass
class Told:
    """What the sensor has told the UI of one volume."""

    sign: str = ""
    why: str = ""
    stale: dict[str, int] = field(default_factory=dict)
    """Each partition that is marked as stale, with the time of its file then."""
    off_roster: list[str] = field(default_factory=list)
    checked_at: str = ""
    """The time of its latest drift check."""


_CURSOR = Cursor(Told)


@dg.sensor(minimum_interval_seconds=EVERY_TICK, default_status=dg.DefaultSensorStatus.RUNNING)
def stale_sensor(context: dg.SensorEvaluationContext, workspace: WorkspaceResource) -> dg.SensorResult:
    """Fails the `current` check of all that is stale, fills the partitions of judges off a roster, shows drift checks,
    and drops deleted volumes. It starts no run."""
    paths = workspace.paths
    before = _CURSOR.read(context)
    after = {volume: before.get(volume, Told()) for volume in _present_volumes(context.instance, paths)}
    members = {name: sorted(context.instance.get_dynamic_partitions(name)) for name in DIMENSIONS.values()}
    known = sum(map(len, members.values()))
    spent = read_journal(paths.record, spent_by_volume) or {}
    events: list[Event] = []
    checks = {check.volume: check for check in read_checks(paths)}
    for volume, told in after.items():
        if volume in checks and checks[volume].at != told.checked_at:
            told.checked_at = checks[volume].at
            events += _show_check(checks[volume])
        sign = f"{inputs_sign(paths, volume)} {outputs_sign(paths, volume)} {spent.get(volume)} {known}"
        if sign != told.sign and len(events) < EVENTS_A_TICK:
            told.sign = sign
            try:
                with freshness_of(paths, volume) as freshness:
                    events += [*_mark_stale(paths, volume, told, freshness), *_fill(freshness, members, told)]
            except InputError:
                events += _mark_stale(paths, volume, told, None)
    for result in (one for one in events if isinstance(one, dg.AssetCheckEvaluation)):
        report_check(context.instance, result)
    others: list[Any] = [one for one in events if not isinstance(one, dg.AssetCheckEvaluation)]
    stale = [f"{volume} is stale: {told.why}." for volume, told in after.items() if told.stale]
    said = "\n".join([*(stale or ["No figure is stale."]), *map(str, standing_alarms(paths).values())])
    return dg.SensorResult(asset_events=others, skip_reason=said, cursor=_CURSOR.write(after))


def _present_volumes(instance: dg.DagsterInstance, workspace: Workspace) -> list[str]:
    """A volume whose folder is gone leaves the UI and the index, unless it was published. Its history is kept."""
    registered = instance.get_dynamic_partitions(str(VOLUMES.name))
    present = workspace.volumes()
    if gone := [one for one in registered if one not in present and not bundle_folder(workspace, one).is_dir()]:
        write_index(workspace)
        for volume in gone:
            instance.delete_dynamic_partition(str(VOLUMES.name), volume)
    return [volume for volume in registered if volume in present]


def _mark_stale(workspace: Workspace, volume: str, told: Told, freshness: Freshness | None) -> Iterator[Event]:
    """With no ``freshness`` the volume can't be run as it stands, so all of its results are stale."""
    marked = told.stale
    said = told.why
    told.stale = {}
    told.why = _why_stale(workspace, volume, readable=freshness is not None)
    for part, changed_at in stored_parts(workspace, volume).items():
        key = f"{part.step.name}/{part.member or ''}"
        if freshness is None or (freshness.applies(part) and freshness.status(part) is Status.STALE):
            told.stale[key] = changed_at
            if marked.get(key) != changed_at or said != told.why:
                text = f"{told.why}. Materialise the volume again."
                yield from _tell(volume, part, f"Yes: {text}", f"Stale: {text}")
        elif key in marked:
            stops = freshness.stops([part])
            restored = "No: the sources are as they were." if marked[key] == changed_at else ""
            yield from _tell(volume, part, restored, describe_stops(stops) if stops else None)


def _tell(volume: str, part: Part, observed: str, failure: str | None) -> Iterator[Event]:
    asset = dg.AssetKey(part.step.name)
    partition = Partition(volume, part.member).key
    yield dg.AssetCheckEvaluation(asset, CURRENT_CHECK, failure is None, description=failure, partition=partition)
    if observed and part.step.name in _HEADLINES:
        yield dg.AssetObservation(asset, observed, {STALE: observed}, partition=partition)


def _show_check(check: DriftCheck) -> Iterator[Event]:
    """Whether the schedule or the command made it."""
    said = {own.judge: f"{check.at[:10]}: {about(own)}" for own in check.judges}
    for judge, text in said.items():
        yield dg.AssetObservation("trial", text, {DRIFT: text}, partition=Partition(check.volume, judge).key)
    whole = " ".join(said.values())
    yield dg.AssetObservation("report", whole, {DRIFT: whole}, partition=check.volume)


def _why_stale(workspace: Workspace, volume: str, *, readable: bool) -> str:
    with suppress(OSError, ValueError):  # It has no report yet.
        if changes := changes_since(workspace, volume, read_results(workspace.reports / volume).sources):
            return in_words(changes)
    return "a file, the record or the release has changed" if readable else "it can't be run as it stands"


def _fill(freshness: Freshness, members: dict[str, list[str]], told: Told) -> Iterator[Event]:
    """Every judge and model is crossed with every volume, and one with no work there would be "missing" for ever."""
    off_roster = [
        Part(step, member)
        for step in graph().values()
        for member in members.get(step.dimension or "", ())
        if member not in step.members(freshness.study)
    ]
    names = [part.step.callee(part.member) for part in off_roster]
    for part, name in zip(off_roster, names, strict=True):
        if name not in told.off_roster:
            yield empty_materialisation(freshness, part)
    told.off_roster = sorted(set(names))
