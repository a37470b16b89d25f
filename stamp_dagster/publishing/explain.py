"""Traces one figure to its rows, its raw replies and its source files."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from stamp_dagster.core.attempts import attempts_table
from stamp_dagster.core.errors import InputError, quote, suggest
from stamp_dagster.core.figures import Estimate, Figure, Figures
from stamp_dagster.core.results import Results, read_results
from stamp_dagster.core.selection import Selection
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.study import Study
from stamp_dagster.core.subject import Subject
from stamp_dagster.core.tables import DRAW_LISTS, Tables, every_draw, records
from stamp_dagster.core.words import account_of
from stamp_dagster.pipeline import graph
from stamp_dagster.publishing.arithmetic import evaluate
from stamp_dagster.publishing.bundle import FIGURES, TABLE_FILES, bundle_folder, publications
from stamp_dagster.publishing.corrections import REGISTER, Corrections, corrections_to, corrections_to_bundle
from stamp_dagster.publishing.recompute import retrace_steps
from stamp_dagster.publishing.verify import open_bundle
from stamp_dagster.record.journal import reading as journal
from stamp_dagster.record.journal.ledger import Account, Ledger
from stamp_dagster.warehouse.changes import changes_since
from stamp_dagster.warehouse.stored import read_stored

HELD_OUT = "(held out)"
Explained = dict[str, Any]
"""What ``stamp explain --json`` prints."""


@dataclass(frozen=True)
class Basis:
    """A volume's figures, and as much as is left of what they were made from."""

    results: Results
    study: Study | None = None
    tables: Tables = field(default_factory=dict)
    changed: dict[str, str] = field(default_factory=dict)
    record: Path | None = None
    """Where the journal is. A bundle has none."""
    caveat: str | None = None
    published: Results | None = None
    corrections: Corrections = Corrections(None)  # noqa: RUF009
    _traced: Figures = field(default_factory=dict, init=False)

    def traced(self, figure_id: str) -> Figure | None:
        """The figure with its subject and its selection, which the step that made it works out again."""
        while figure_id not in self._traced and (made := next(self._steps, None)) is not None:
            self._traced.update(made | self._traced)
        return self._traced.get(figure_id)

    @cached_property
    def _steps(self) -> Iterator[Figures]:
        if self.study:
            for _, made in retrace_steps(self.study, self.tables, self.results.figures):
                yield made


def basis_in_workspace(workspace: Workspace, volume: str) -> Basis:
    folder = workspace.reports / volume
    frozen = bundle_folder(workspace, volume)
    if not (folder / FIGURES).is_file():
        if frozen.is_dir():
            return basis_in_bundle(frozen)
        if volume in workspace.volumes():
            raise InputError(f"{volume} has no figures yet. Run `stamp run {volume}` first.")
        remedy = suggest(volume, workspace.volumes()) or " Give a volume's name, or a published bundle's path."
        raise InputError(f"There is no volume {quote(volume)} in {workspace.assets}.{remedy}")
    try:
        results = read_results(folder)
        published = read_results(frozen) if frozen.is_dir() else None
    except (ValueError, OSError) as error:
        remedy = f"Run `stamp run {volume}` and, if it is published, `stamp verify {volume}`."
        raise InputError(f"{volume}'s {FIGURES} can't be read. {remedy}") from error
    published_at = next((one["at"] for one in publications(workspace).read() if one["volume"] == volume), "")
    basis = Basis(
        results,
        changed=changes_since(workspace, volume, results.sources),
        published=published,
        corrections=corrections_to(volume, workspace.record / REGISTER, published_at),
    )
    try:
        study, tables = read_stored(workspace, volume, TABLE_FILES)
        if study.sources != results.sources:
            raise InputError(f"A later run has replaced them, and has not finished. Run `stamp run {volume}`.")
    except InputError as error:
        return replace(basis, caveat=f"Its rows can't be listed. {error}")
    return replace(basis, study=study, tables=tables, record=workspace.record)


def basis_in_bundle(folder: Path) -> Basis:
    found = open_bundle(folder)
    if found.problems.found or found.results is None or found.manifest is None:
        raise InputError(f"{folder} is not a whole bundle. `stamp verify` says more.", *found.problems.found[:3])
    return Basis(
        found.results,
        found.study,
        found.tables,
        caveat="A bundle holds replies' hashes, not the replies.",
        corrections=corrections_to_bundle(folder, found.manifest),
    )


def explain(basis: Basis, figure_id: str, *, full: bool, held_out: bool = False) -> Explained:
    """``full`` adds the rows. Replies about held-out draws and held-back lines are in them only with ``held_out``."""
    results = basis.results
    figure = _find(results, figure_id)
    frozen = basis.published.figures.get(figure_id) if basis.published else None
    noted = basis.corrections.entries
    said: Explained = {
        "format": 1,
        "volume": results.volume,
        "figure": figure_id,
        "value": figure.value,
        "formula": figure.formula,
        "formula_gives": evaluate(figure.formula) if figure.formula else None,
        "entry": figure.entry(),
        "interval": _interval(figure),
        "stale": bool(basis.changed),
        "changed": basis.changed,
        "complete": results.complete,
        "published": frozen.entry() if frozen else None,
        "seals": [seal.model_dump(mode="json") for seal in results.seals],
        "sources": results.sources,
        "caveat": basis.caveat,
        "corrections": None if noted is None else [one.model_dump() for one in noted],
    }
    if (study := basis.study) is None:
        return said
    if (traced := basis.traced(figure_id)) is None:
        return said | {"caveat": "Its rows can't be listed. This release computes no such figure from them."}
    subject = traced.subject
    attempts = _attempts(basis.tables, subject, traced.selection)
    said["tables"] = [
        {"table": name, "judges": list(subject.members(graph()[name].dimension)) or None} for name in subject.tables
    ]
    said["cost_usd"] = float(attempts["cost_usd"].sum())
    listed_in = next((name for name in DRAW_LISTS if name in subject.tables), "draws")
    draws = _split_draws(basis.tables[listed_in], traced.selection)
    if traced.selection:
        reasons = {str(why): int(n) for why, n in draws.left_out["left_out"].value_counts().items()}
        said["counts"] = {"draws": len(draws.counted), "items": draws.counted["item_id"].nunique(), "left_out": reasons}
    if not full:
        return said
    labels = basis.tables["labels"][list(graph()["labels"].schema.published_columns())]
    private = attempts["draw_id"].isin(every_draw(basis.tables).query("held_out")["draw_id"])
    private |= attempts["variant"].isin(study.hidden_variants())
    return said | {
        "draws": _records(draws.counted),
        "left_out": _records(draws.left_out),
        "labels": _records(_on_its_criterion(labels[labels["labeller"].isin(subject.labellers)], subject)),
        "attempts": _with_replies(basis, _records(attempts), private & (not held_out)),
    }


def _find(results: Results, figure_id: str) -> Figure:
    if figure_id in results.figures:
        return results.figures[figure_id]
    typed = figure_id.casefold()[:200]
    by_folded = {name.casefold(): name for name in results.figures}
    nearest = get_close_matches(typed, by_folded, n=3, cutoff=0.6) or [name for name in by_folded if typed in name][:3]
    remedy = f"Did you mean {' or '.join(quote(by_folded[one], 200) for one in nearest)}? " if nearest else ""
    raise InputError(f"{results.volume} has no figure {quote(figure_id)}. {remedy}Leave the id out to list them all.")


def _interval(figure: Figure) -> dict[str, Any] | None:
    if figure.low is None:
        return None
    # A figure's meaning says how its interval is made. Only a bootstrap has a seed.
    bootstrap = Estimate.of(figure).model_dump(include={"seed", "resamples", "dropped"})
    return {"low": figure.low, "high": figure.high, "method": figure.meaning, **bootstrap}


class _SplitDraws(NamedTuple):
    counted: pd.DataFrame
    """With what the figure was computed from."""
    left_out: pd.DataFrame
    """With the reason."""


def _split_draws(draws: pd.DataFrame, selection: Selection | None) -> _SplitDraws:
    """Both parts are in the volume's order, and empty for a figure that is not about draws."""
    if selection is None:
        return _SplitDraws(pd.DataFrame(), pd.DataFrame())
    ids = draws["draw_id"]
    reasons = np.where(ids.isin(selection.draw_ids), selection.reasons().reindex(ids), np.array(selection.outside))
    counts = pd.isna(reasons)
    counted = draws.loc[counts, ["draw_id", "item_id", "held_out"]].join(selection.rows(), on="draw_id")
    return _SplitDraws(counted, draws[["draw_id"]].assign(left_out=reasons)[~counts])


def _attempts(tables: Tables, subject: Subject, selection: Selection | None) -> pd.DataFrame:
    """Its judges' attempts, at draws that are left out as well, since an attempt may be the reason."""
    paid = [name for name, step in graph().items() if step.paid]
    names = [name for name in subject.tables if name in paid] if subject.calls == "read" else paid
    parts = [graph()[name].schema.as_attempts(tables[name]).assign(table=name) for name in names if len(tables[name])]
    rows = pd.concat(parts or [attempts_table([]).assign(table="")], ignore_index=True)
    rows = _on_its_criterion(rows[rows["judge"].isin([*subject.judges, *map(account_of, subject.models)])], subject)
    if subject.variants and selection:
        rows = rows[rows["variant"].isin(subject.variants) & rows["draw_id"].isin(selection.draw_ids)]
    return rows[rows["stopped"].notna()] if subject.calls == "owed" else rows


def _on_its_criterion(rows: pd.DataFrame, subject: Subject) -> pd.DataFrame:
    return rows[rows["criterion_id"] == subject.criterion] if subject.criterion else rows


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    return list(records(table))


def _with_replies(basis: Basis, attempts: list[dict[str, Any]], hidden: Iterable[bool]) -> list[dict[str, Any]]:
    """Each attempt gains every try that the journal holds for its call, the failed ones included."""
    tries: dict[str, list[Any]] = {}
    if basis.record and Ledger.exists(basis.record):
        with Ledger(basis.record) as ledger:
            for judge in {row["judge"] for row in attempts if row["call_key"]}:
                for one in journal.tries(ledger, Account(basis.results.volume, judge)):
                    tries.setdefault(one.call_key, []).append(one)
    for row, hide in zip(attempts, hidden, strict=True):
        if hide and row["reason"]:
            row["reason"] = HELD_OUT
        row["replies"] = [
            {
                "at": one.at,
                "status": one.status,
                "failure": one.failure,
                "is_result": one.is_result,
                "cost_usd": one.cost_nano / 1e9,
                "body": HELD_OUT if hide else one.body,
            }
            for one in tries.get(row["call_key"], ())
        ]
    return attempts
