"""Writes gathered rows as a new volume, whole or not at all."""

from collections.abc import Collection, Iterable

import pandas as pd

from stamp_dagster.core.errors import InputError, Problems, quote, suggest
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.study import Study
from stamp_dagster.core.volume import ReadVolume, Volume, check_volume_name
from stamp_dagster.core.words import CONSENSUS, find_name
from stamp_dagster.formats.criteria import SWAPPED
from stamp_dagster.formats.damage import refuse_slid_text
from stamp_dagster.formats.importers.imported import Imported
from stamp_dagster.formats.importers.names import ADDRESS, DOMAIN_ADDRESS, as_name, pseudonyms
from stamp_dagster.formats.importers.request import ImportRequest
from stamp_dagster.formats.new_volumes import write_new_volume
from stamp_dagster.formats.toml import write_toml
from stamp_dagster.formats.values import Fields, as_text
from stamp_dagster.formats.verdict_words import refuse_idle_thresholds


def refuse_name(workspace: Workspace, name: str) -> None:
    check_volume_name(name)
    for path in workspace.assets.glob("*"):
        if path.name.casefold() == name.casefold():
            raise InputError(f"assets/{path.name} exists, and an import overwrites nothing. Choose another --volume.")


def write_volume(
    workspace: Workspace, name: str, found: Imported, request: ImportRequest, read_volume: ReadVolume
) -> Volume[Study]:
    """The tables are JSON Lines, which no spreadsheet will take for formulas or retype."""
    judges = _name_judges(found)
    labellers = _name_labellers(found, request)
    plan = _plan(found, judges, labellers, request)
    tables = {
        "draws": (
            {"draw_id": draw_id, **row, "held_out": bool(request.held_out or row.get("held_out"))}
            for draw_id, row in found.draws.items()
        ),
        "labels": (
            {"draw_id": key.draw_id, "labeller": labellers[key.labeller], **row} for key, row in found.labels.items()
        ),
        "gradings": (
            {"draw_id": draw_id, "judge": judges[judge], "repeat": repeat, "verdict": None, **row}
            for (draw_id, judge, repeat, *_), row in found.gradings.items()
        ),
    }
    files = {
        f"assets/{name}/{table}.jsonl": map(_line, rows) for table, rows in tables.items() if getattr(found, table)
    }

    def read_back(draft: Workspace) -> Volume[Study]:
        try:
            volume = read_volume(draft, name)
        except InputError as error:
            raise InputError(*(f"Nothing was imported, as it would give {one}" for one in error.problems)) from None
        refuse_name(workspace, name)
        return volume

    return write_new_volume(workspace, name, {f"assets/{name}/volume.toml": [plan], **files}, read_back)


def _line(row: Fields) -> str:
    filled = {key: value for key, value in row.items() if value not in (None, "") or key == "verdict"}
    if not filled.get(SWAPPED):
        filled.pop(SWAPPED, None)
    return as_text(filled) + "\n"


def _name_judges(found: Imported) -> dict[str, str]:
    names = {judge: as_name(judge) for judge in dict.fromkeys(key.judge for key in found.gradings)}
    names |= _in_place_of_addresses(pseudonyms(names, DOMAIN_ADDRESS, "judge"), found)
    first: dict[str, str] = {}
    for judge, name in names.items():
        if (other := first.setdefault(name.casefold(), judge)) != judge:
            raise InputError(f"{quote(judge)} and {quote(other)} would both be the judge {name}. Rename one.")
    return names


def _name_labellers(found: Imported, request: ImportRequest) -> dict[str, str]:
    # Later messages list the labellers, so held-out text that has slid among them is refused first.
    column = pd.Series([key.labeller for key in found.labels], range(1, len(found.labels) + 1), "str", name="labeller")
    held_out = [request.held_out or bool(found.draws[key.draw_id].get("held_out")) for key in found.labels]
    refuse_slid_text("The labels", column, pd.Series(held_out, column.index, bool))
    names = {key.labeller: key.labeller for key in found.labels}
    return names | _in_place_of_addresses(pseudonyms(names, ADDRESS, "annotator"), found)


def _in_place_of_addresses(names: dict[str, str], found: Imported) -> dict[str, str]:
    """Only the terminal says who is who, and it gives just enough of each address."""
    for address, name in names.items():
        found.read.append(f"{name} stands for {address.partition('@')[0]}@..., so that no report has the address.")
    return names


def _plan(found: Imported, judges: dict[str, str], labellers: dict[str, str], request: ImportRequest) -> str:
    problems = Problems()
    # An option may call a log's judge by any of its names, and not only by the one that it was given here.
    aliases = [name for judge in found.judges if not judges.keys().isdisjoint(judge.names) for name in judge.names]
    refuse_idle_thresholds("--pass-if", request.options, [*judges, *aliases, *labellers, *found.fields], problems)
    not_in_logs = [one for one in request.layout.judges if not find_name(one, aliases)]
    _raters_named("--judge", not_in_logs, judges, problems)
    seated = [*found.seated, *_raters_named("--seated", request.layout.seated, judges, problems)]
    # A labeller may be named as the report will name them, or by their address, with or without annotator- before it.
    people = {f"annotator-{who}": name for who, name in labellers.items() if who != name}
    people |= {name: name for name in (CONSENSUS, *labellers.values())} | labellers
    reference = _raters_named("--reference", [request.reference] if request.reference else [], people, problems)
    if len(set(labellers.values())) > 1 and not request.reference:
        named = ", ".join(map(quote, [*labellers][:20]))
        problems.add("--reference", f"say who decides, or {CONSENSUS} for them all. The labellers are {named}.")
    if request.layout.labels and not labellers:
        problems.add("--label", f"no source has a label under {', '.join(map(quote, request.layout.labels))}.")
    problems.raise_if_any()
    seats = list(dict.fromkeys(judges[judge] for judge in seated))
    plan: Fields = {}
    if seats:
        plan["judges"] = {"seated": seats, "candidates": [name for name in judges.values() if name not in seats]}
        if found.tier_one in seated:
            plan["judges"]["tier_one"] = judges[found.tier_one]
    scale = request.layout.settings.model_dump(mode="json", exclude_defaults=True)
    if found.criteria:
        plan["criteria"] = {name: {"text": as_text(text), **scale} for name, text in found.criteria.items()}
    if reference := reference or list(labellers):
        plan["intake"] = {"reference": as_text(people[reference[0]])}
    if request.options.exact_item_ids or found.exact_item_ids:
        plan["tables"] = {"draws": {"exact_item_ids": True}}
    return f"# Made by `stamp import`. Every key is optional.\n{write_toml(plan)}"


def _raters_named(option: str, typed: Iterable[str], names: Collection[str], problems: Problems) -> list[str]:
    found = []
    for one in typed:
        if (meant := find_name(one, names)) is not None:
            found.append(meant)
        else:
            remedy = suggest(one, names) or (f" These did: {', '.join(map(quote, names))}." if names else "")
            problems.add(option, f"{quote(one)} gave no verdict in these files.{remedy}")
    return found
