"""Protocol STAMP's run files: banks, pilot answers, the panel, decision models, steadiness and labels."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, Field

from stamp_dagster.core.disk import Source
from stamp_dagster.core.errors import InputError, quote, suggest
from stamp_dagster.core.words import ERROR, FAIL
from stamp_dagster.formats.grids import json_document, json_records
from stamp_dagster.formats.held_out import is_held_out
from stamp_dagster.formats.importers.imported import CUT_OFF, UNREADABLE, Imported
from stamp_dagster.formats.importers.json_models import JsonModel, Model, validated
from stamp_dagster.formats.importers.request import ImportRequest
from stamp_dagster.formats.importers.turns import asked, turn_of
from stamp_dagster.formats.values import Fields, as_text, without
from stamp_dagster.scales.pass_fail import PASS_FAIL

TOOL = "Protocol STAMP"
_VERDICT_FILES = ("panel", "decision", "steadiness", "human_labels")
_KINDS = ("bank", "pilot", *_VERDICT_FILES)
_FILE = re.compile(rf"({'|'.join(_KINDS)})_(.+?)(\.redacted|\.config)?\.(jsonl?)")
_CAUSES = {"ERROR": ERROR, "UNPARSED": UNREADABLE, "TRUNCATED": CUT_OFF}


class _Turn(JsonModel):
    model_config = ConfigDict(extra="allow")

    role: str
    content: Any = None


class _Item(JsonModel):
    item_id: str
    held_out: bool = False
    messages: list[_Turn] = Field(default_factory=list)
    context: Any = None
    pass_criterion: Any = None
    category: str | None = None


class _Row(JsonModel):
    """A pilot's answer, a grading or a label."""

    item_id: str
    half: str | None = None
    draw: int
    withheld: bool = False
    held_out: bool = False
    text: Any = None
    chars: int | None = None
    category: str | None = None
    finish: str | None = None
    judge: str | None = None
    rep: int = 0
    verdict: str | None = None
    why: Any = None
    err: Any = None
    probabilities: dict[str, float] | None = None
    truncated: bool | None = None
    usage: dict[str, Any] | None = None
    label: str | None = None
    labeller: str = "labeller"
    at: str | None = None


class _Seat(JsonModel):
    id: str


class _Settings(JsonModel):
    """A panel's summary, or a pilot's configuration."""

    model: str | None = None
    bank: str | None = None
    grader: str | None = None
    tier1_seat: str | None = None
    panel: list[_Seat] = Field(default_factory=list)


def run_files(paths: Sequence[Path]) -> list[Path]:
    """The files that are named as the programme names them, provided that a pilot's answers are among them."""
    named = [path for path in paths if _FILE.fullmatch(path.name)]
    return named if any(map(_run_of, named)) else []


def _run_of(path: Path) -> str | None:
    found = re.fullmatch(r"pilot_(.+)_[AB](\.redacted)?\.jsonl", path.name)
    return found[1] if found else None


def read_run(paths: Sequence[Path], typed: Sequence[Path], request: ImportRequest) -> Imported:
    """``typed`` are the files that the user named one by one."""
    found = Imported()
    files = _choose(paths, typed, request.run, found)
    settings = [
        validated(_Settings, json_document(Source.read(path)), str(path), TOOL)
        for path in (*files["panel.json"], *files["pilot.json"])
    ]
    named = [*(one.tier1_seat for one in settings), *(one.grader for one in settings)]
    tier_one = next(filter(None, named), "tier-one")
    found.seated = list(dict.fromkeys([*(seat.id for one in settings for seat in one.panel), tier_one]))
    found.tier_one = tier_one
    banked = _read_banks(files["bank.jsonl"], {Path(one.bank).stem for one in settings if one.bank})
    items = {item.item_id: item for item in banked}
    held_out = {item.item_id for item in banked if item.held_out}
    model = next(filter(None, (one.model for one in settings)), "")

    pilots: dict[str, tuple[str, _Row]] = {}
    for path in files["pilot.jsonl"]:
        half = re.sub(r"(\.redacted)?\.jsonl", "", path.name)[-1]
        for where, row in _rows(path, _Row):
            draw_id = _draw_id(row, row.half or half)
            found.left_out["pilot rows that a later row of the same draw replaces"] += draw_id in pilots
            pilots[draw_id] = where, row
            if row.held_out:
                held_out.add(row.item_id)
    for draw_id, (where, row) in pilots.items():
        found.draws[draw_id] = _draw(row, items.get(row.item_id), model, found)
        if request.keeps(tier_one):
            found.add_grading(draw_id, tier_one, _grading(where, row))
    for kind in _VERDICT_FILES:
        for path in files[f"{kind}.jsonl"]:
            for where, row in _rows(path, _Row):
                if row.held_out:
                    held_out.add(row.item_id)
                _add_verdict(kind, where, row, request, found)
    for draw in found.draws.values():
        # An item that no bank shows to be public is taken to be held out.
        draw["held_out"] = draw["item_id"] in held_out or draw["item_id"] not in items
        found.notes["draws whose item is in no bank, which are held out"] += draw["item_id"] not in items
    judges = {key.judge for key in found.gradings}
    found.seated = [seat for seat in found.seated if seat in judges]
    return found


def _choose(paths: Sequence[Path], typed: Sequence[Path], wanted: str | None, found: Imported) -> dict[str, list[Path]]:
    """One run's files, by kind. Rows don't name their run, so two runs must never be mixed."""
    runs = sorted(set(filter(None, map(_run_of, paths))))
    if (run := wanted or (runs[0] if len(runs) == 1 else "")) not in runs:
        hint = suggest(wanted, runs) if wanted else ""
        raise InputError(f"These files hold the runs {', '.join(map(quote, runs))}. Choose one with --run.{hint}")
    files: dict[str, list[Path]] = {f"{kind}.{suffix}": [] for kind in _KINDS for suffix in ("json", "jsonl")}
    # Where both are there, the whole file follows the redacted one, and its rows win.
    for path in sorted(paths, key=lambda path: (".redacted" not in path.name, path.name)):
        kind, rest, _, suffix = next(_FILE.finditer(path.name)).groups()
        rest = rest[:-2] if kind == "pilot" else rest
        owners = [one for one in runs if f"_{rest}".endswith(f"_{one}")]
        if kind == "human_labels":
            owners = owners or [one for one in runs if one.startswith(f"{rest}_")]
            ours = owners == [run] or len(runs) == 1
        else:
            ours = kind == "bank" or max(owners, key=len, default="") == run
        if ours or (path in typed and kind != "pilot" and (not owners or kind == "human_labels")):
            files[f"{kind}.{suffix}"].append(path)
        else:
            found.left_out[f"{kind} files that are not named for this run alone (give one by name to add it)"] += 1
    found.read.append(f"{paths[0].parent}: {sum(map(len, files.values()))} files of {TOOL}'s run {quote(run)}")
    return files


def _rows(path: Path, shape: type[Model]) -> Iterator[tuple[str, Model]]:
    for number, record in json_records(Source.read(path)):
        where = f"{path}, row {number}"
        held_out = is_held_out(where, without(record, "text", "why", "err", "messages"))
        yield where, validated(shape, record | {"held_out": held_out}, where, TOOL)


def _read_banks(paths: Sequence[Path], used: set[str]) -> list[_Item]:
    """Every bank's items. Those of a bank that the run used come last, so that their wording wins."""
    in_order = sorted(paths, key=lambda path: path.stem.removesuffix("_public") in used)
    return [item for path in in_order for _, item in _rows(path, _Item)]


def _draw_id(row: _Row, half: str) -> str:
    return f"{row.item_id}/{half}/{row.draw}"


def _draw(row: _Row, item: _Item | None, model: str, found: Imported) -> Fields:
    item = item or _Item(item_id=row.item_id)
    answer = "" if row.withheld else as_text(row.text)
    cut = not row.withheld and (row.chars or 0) > len(answer)
    found.notes["withheld answers, which have no text and are held out"] += row.withheld
    found.notes["answers that the file holds only the start of (see the answer_cut column)"] += cut
    return {
        "item_id": row.item_id,
        **asked([turn_of(turn.model_dump(), found) for turn in item.messages]),
        "context": as_text(item.context),
        "answer": answer,
        "criterion": as_text(item.pass_criterion),
        "model": model,
        "category": row.category or item.category,
        "finish": row.finish,
        "chars": row.chars,
        "answer_cut": cut,
    }


def _add_verdict(kind: str, where: str, row: _Row, request: ImportRequest, found: Imported) -> None:
    if row.half is None or not (kind == "human_labels" or row.judge):
        raise InputError(f"{where}: it lacks its half or its judge, which {TOOL} writes in every such row.")
    draw_id = _draw_id(row, row.half)
    judge = row.judge or ""
    if draw_id not in found.draws:
        found.left_out[f"{kind} rows whose draw is in no pilot file"] += 1
    elif kind == "human_labels":
        if (verdict := (row.label or "").strip().upper()) in PASS_FAIL.labels:
            found.add_label(draw_id, row.labeller, {"verdict": verdict, "at": row.at})
        elif verdict in ("", "SKIP"):
            found.left_out["labels that were skipped"] += 1
        else:
            raise InputError(f"{where}: its label is not {PASS_FAIL.label_wording}. Correct it.")
    elif not request.admits(found, f"gradings by {judge}", judge):
        return
    elif judge == found.tier_one and row.rep == 0:
        found.left_out[f"{kind} rows of {judge}, whose scored grading is the pilot's"] += 1
    else:
        found.add_grading(draw_id, judge, _grading(where, row), row.rep)


def _grading(where: str, row: _Row) -> Fields:
    word = (row.verdict or "ERROR").strip().upper()
    if word not in (*PASS_FAIL.values, *_CAUSES):
        raise InputError(f"{where}: its verdict is not one that {TOOL} writes. Correct it.")
    cause = _CAUSES.get(word, ERROR if row.err else None)
    return {
        "verdict": None if cause else word,
        "cause": cause,
        "probability": None if cause else (row.probabilities or {}).get(FAIL),
        # The script's own cut, or the model's.
        "truncated": bool(row.truncated or (row.usage or {}).get("truncated")),
        "reason": "" if row.withheld else as_text(row.why),
    }
