"""Reads a volume's folder whole, and lists everything that is wrong with it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Generic, NamedTuple

import pandas as pd

from stamp_dagster.core.disk import Source, files_in
from stamp_dagster.core.errors import MOST_ROWS_SHOWN, InputError, Problems, quote, suggest
from stamp_dagster.core.plan import Plan
from stamp_dagster.core.settings import MAX_SETTINGS_BYTES, Workspace
from stamp_dagster.core.split import DEV, TEST, SplitInUse
from stamp_dagster.core.study import Study
from stamp_dagster.core.table_options import TableOptions
from stamp_dagster.core.volume import Volume, check_volume_name
from stamp_dagster.formats.criteria import have_pairs
from stamp_dagster.formats.draws import read_draws
from stamp_dagster.formats.folder import Folder
from stamp_dagster.formats.lengths import warn_of_lengths
from stamp_dagster.formats.split import find_test_items
from stamp_dagster.formats.toml import read_toml
from stamp_dagster.formats.verdicts import read_gradings, read_labels
from stamp_dagster.record.answers import answer_sizes
from stamp_dagster.record.finished_work import rounds_signature
from stamp_dagster.record.round_labels import with_round_labels
from stamp_dagster.record.seals import SealRecord
from stamp_dagster.record.tasks import by_task, tasks_of
from stamp_dagster.record.versions import kept_reading
from stamp_dagster.scales import criteria_of
from stamp_dagster.studies.collection.reading import Collection, read_collection
from stamp_dagster.studies.intake.seat_cover import hold_to_seats
from stamp_dagster.studies.volume.checks import warn_of_pooled_criteria
from stamp_dagster.studies.volume.examples import check_examples
from stamp_dagster.studies.volume.judge_files import Resources, judges_code
from stamp_dagster.studies.volume.resolve_plan import Whole, resolve_study
from stamp_dagster.studies.volume.thresholds import at_own_thresholds

Signature = tuple[tuple[str, int, int, int], ...]


def signature(workspace: Workspace, name: str) -> Signature:
    """The size and times of a volume's files: a cheap sign that it may have changed."""
    shared = [path for folder in ("", "judges", "models", "prompts") for path in files_in(workspace.resources / folder)]
    paths = [*files_in(workspace.assets / name), *shared, workspace.record / "seals" / f"{name}.jsonl"]
    named = {workspace.relative(path): path for path in paths} | judges_code(workspace)
    stats = ((file, path.stat()) for file, path in named.items() if path.exists())
    files = tuple((file, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for file, stat in stats)
    return files + rounds_signature(workspace, name)


@dataclass(frozen=True)
class VolumeReader(Generic[Whole]):
    model: type[Whole]
    """Every study's subclass of ``Study``, joined."""
    resolvers: tuple[Callable[[Volume[Whole], Folder], Whole], ...]
    """Each resolves one study's section of the plan, and adds to the folder's problems."""

    def read(self, workspace: Workspace, name: str, *, enforce: bool = True, to_label: bool = False) -> Volume[Whole]:
        """Read and check a volume. Raises one ``InputError`` with every problem found.

        ``enforce`` also holds it to its seal and to the register of seats. ``to_label`` leaves out those checks,
        the rounds' labels and the choice of a reference, since labelling may be about to mend them. Its draws and
        labels then go by task, as ``record/tasks.py`` has them.
        """
        if name not in (volumes := workspace.volumes()):
            remedy = suggest(name, volumes) or f" Make the folder assets/{name}, or set STAMP_WORKSPACE."
            raise InputError(f"There is no volume {quote(name)} in {workspace.assets}.{remedy}")
        check_volume_name(name)
        state = signature(workspace, name), tuple(answer_sizes(workspace, name).items())
        volume = _read(self, workspace, name, state, to_label)
        if to_label:
            tasks = tasks_of(volume.study.criteria, volume.draws, volume.labels)
            return replace(volume, draws=tasks, labels=by_task(volume.labels))
        if not enforce:
            return volume
        _refuse_unplanned_changes(volume)
        return replace(volume, study=hold_to_seats(workspace, volume.study))


@lru_cache(maxsize=1)  # The steps of one run each ask for the volume.
def _read(reader: VolumeReader[Whole], workspace: Workspace, name: str, _: object, to_label: bool) -> Volume[Whole]:
    """The unnamed parameter is the state of the files, which is there for the cache alone."""
    problems = Problems()
    folder = Folder(workspace, name, problems)
    resources = Resources(folder)
    plan, reading, collection, draws, labels, gradings = _read_files(folder, resources, reader.model.plan_model())
    if not (to_label or problems.found):
        labels = with_round_labels(workspace, name, criteria_of(plan.criteria), draws, labels, folder.hashes, problems)
    if not plan.criteria:
        warn_of_pooled_criteria(draws, labels, folder.where, problems)
    deciding = labels.head(0) if to_label else labels
    models = collection.models if collection else {}
    study = resolve_study(reader.model, resources, plan, models, draws, deciding, gradings, reading)
    gradings = at_own_thresholds(study.judges, gradings, problems)
    items = collection.bank if collection else draws
    test_items = (
        find_test_items(plan.split, plan.seed, items, folder.items_file, problems) if plan.split else frozenset()
    )
    so_far = Volume(study, draws, deciding, gradings, test_items=test_items)
    if collection:
        collection.refuse_verdicts_without_answers(folder, labels, gradings)
        answered = collection.answered.to_numpy()
        so_far = replace(so_far, draws=draws[answered], bank=items.reset_index(drop=True), to_come=draws[~answered])
    if not problems.found:
        check_examples(so_far, study.judges, problems)
    for resolve in reader.resolvers:
        with problems.gathering():
            study = resolve(replace(so_far, study=study), folder)
    problems.raise_if_any()
    record = SealRecord(workspace, name)
    if plan.split:
        sizes = {"dev_items": items["item_id"].nunique() - len(test_items), "test_items": len(test_items)}
        study = study.model_copy(update={"split": SplitInUse(side=TEST if record.seals else DEV, **sizes)})
    sources = folder.hashes | ({record.name: record.sha256} if record.seals else {})
    study = study.model_copy(update={"seals": record.seals, "sources": sources, "warnings": tuple(problems.warnings)})
    draws, labels, gradings = (table.reset_index(drop=True) for table in (so_far.draws, labels, gradings))
    volume = replace(so_far, study=study, draws=draws, labels=labels, gradings=gradings)
    return replace(volume, since_seal=record.changes_in(volume)) if record.seals else volume


class _Files(NamedTuple):
    plan: Plan
    reading: int
    collection: Collection | None
    draws: pd.DataFrame
    labels: pd.DataFrame
    gradings: pd.DataFrame


def _read_files(folder: Folder, resources: Resources, model: type[Plan]) -> _Files:
    """Each is tried whatever is wrong with the others. If one can't be read, it raises the problems of them all."""
    problems = folder.problems
    plan = collection = draws = labels = gradings = None
    source = Source(folder.where, b"")
    with problems.gathering():
        source = folder.read("volume", MAX_SETTINGS_BYTES) or source
        plan = read_toml(source, model)
    tables = (plan or Plan()).tables
    criteria = criteria_of(plan.criteria if plan else {})
    reading = tables.reading or kept_reading(folder.workspace, folder.name)
    with problems.gathering():
        if "bank" not in folder.paths and not (plan and plan.collect):
            draws = _read_draws(folder, tables.draws, reading, pairs=have_pairs(criteria))
        elif plan and (collection := read_collection(folder, resources, plan)):
            draws = collection.draws
    if plan is None and re.search(rb"(?im)^[\s\[]*criteria\b", source.data):  # No verdict can be read without them.
        raise InputError(*problems.found)
    with problems.gathering():
        labels = read_labels(folder.read("labels"), tables.labels, draws, problems, criteria)
    with problems.gathering():
        gradings = read_gradings(folder.read("gradings"), tables.gradings, draws, problems, criteria)
    if plan is None or draws is None or labels is None or gradings is None:
        raise InputError(*problems.found)
    draws["criterion"] = draws["criterion"].where(draws["criterion"].str.strip() != "", plan.criterion)
    return _Files(plan, reading, collection, draws, labels, gradings)


def _read_draws(folder: Folder, options: TableOptions, reading: int, *, pairs: bool) -> pd.DataFrame:
    if not (table := folder.read("draws")):
        raise InputError(
            f"{folder.where}: there is no draws table. Add draws.csv, with a draw_id column, or a bank of questions."
        )
    draws = read_draws(table, options, folder.problems, reading, pairs=pairs)
    warn_of_lengths(table.name, draws, folder.problems, pairs=pairs)
    return draws


def _refuse_unplanned_changes(volume: Volume[Study]) -> None:
    name = volume.study.volume
    if volume.since_seal and volume.since_seal.unplanned:
        remedy = f'Undo that, or record it: stamp amend {name} --by NAME --why "..."'
        changes = [f"- {change}" for change in volume.since_seal.unplanned[:MOST_ROWS_SHOWN]]
        more = [f"... and {n:,} more."] if (n := len(volume.since_seal.unplanned) - len(changes)) else []
        # A reopened settlement or a withdrawn name takes labels away with no edit to any table.
        why = [f"Note: {one}" for one in volume.study.warnings if one.startswith(f"record/labels/{name}:")]
        raise InputError("\n".join([f"{name} has changed since it was sealed:", *changes, *more, *why, remedy]))
