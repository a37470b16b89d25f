"""What a seat covers: a model, a prompt, the settings that change verdicts, and the criteria that it was tried on.

They are read from the seal under which the judge passed. The register of seats is published, so it can't hold them.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from stamp_dagster.calls.kinds import kind_named
from stamp_dagster.core.criterion_settings import CriterionSettings
from stamp_dagster.core.errors import InputError
from stamp_dagster.core.judge_file import RECORDED, JudgeFile
from stamp_dagster.core.plan import DEFAULT_PROMPT
from stamp_dagster.core.seats import SeatEntry
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.study import Study
from stamp_dagster.core.words import listed
from stamp_dagster.record.register import Register
from stamp_dagster.record.seal_rules import Contents, settings_of
from stamp_dagster.record.seat_rules import seats_relied_on, why_not_seated
from stamp_dagster.record.seats import read_seats
from stamp_dagster.scales.pass_fail import PASS_FAIL

_BOOKKEEPING = {"user", "metadata", "keep_alive", "service_tier"}
"""Fields of a request that the model never sees."""
Held = TypeVar("Held", bound=Study)


@dataclass(frozen=True)
class Setup:
    """A judge as its file, or one of its checkpoints, runs it."""

    kind: str
    model: str
    settings: dict[str, Any]
    """By their keys in the judge's file."""
    prompt: str
    wording: str | None
    """The hash of the prompt's own text, or of a built-in prompt's version."""


class Cover(NamedTuple):
    differences: list[str]
    """What is not as it was when the judge passed. These are names, never values, since a value may be private."""
    doubt: str | None = None
    """Why the seat may not cover it, although nothing is known to differ."""


def setups_of(contents: Contents, judge: str) -> dict[str, Setup]:
    """The judge's setups under a seal's contents, by checkpoint. There is none without a file."""
    if (keys := contents.get(f"judge {judge}")) is None:
        return {}
    prompt = json.loads(keys.get("prompt") or contents["plan"].get("intake.prompt", json.dumps(DEFAULT_PROMPT)))
    code = contents["prompts"].get(f"function/{judge}")
    wording = contents["prompts"].get(f"prompt/{prompt}")
    files = JudgeFile.model_validate(_nested(keys)).by_checkpoint()
    return {name: Setup(file.kind, file.model, _settings(file, code), prompt, wording) for name, file in files.items()}


def seated_unchanged(before: Contents, after: Contents, judge: str) -> bool:
    """Whether the judge was already seated under one seal's contents, and is run no differently under the other's."""
    seated = json.loads(before.get("plan", {}).get("judges.seated", "[]"))
    old, new = ({k: v for k, v in one.get("plan", {}).items() if k.startswith("criteria.")} for one in (before, after))
    return judge in seated and old == new and setups_of(before, judge) == setups_of(after, judge)


def _nested(flat: Mapping[str, str]) -> dict[str, Any]:
    """A seal keeps each value as JSON, under its dotted key."""
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    for path, value in flat.items():
        key, _, rest = path.partition(".")
        groups[key][rest] = value
    return {key: json.loads(group[""]) if group.keys() == {""} else _nested(group) for key, group in groups.items()}


def _settings(file: JudgeFile, code: str | None) -> dict[str, Any]:
    return {
        "max_tokens": file.max_tokens,
        "shorten_to_chars": file.shorten_to_chars,
        "rule": [(rule.pattern, rule.verdict) for rule in file.rule],
        "otherwise": file.otherwise,
        "system": file.system,
        "reply": file.reply,
        "example": file.example,
        "fail_threshold": file.fail_threshold,
        "function": (file.function, code),
        "context_tokens": file.window,
        **{f"settings.{name}": value for name, value in file.settings.items() if name not in _BOOKKEEPING},
    }


def cover_of(
    seat: SeatEntry, passed: Collection[Setup], setups: Collection[Setup], own_prompts: Collection[str]
) -> Cover:
    """Set the setups in which a volume may run a judge against the one that won its seat."""
    if not passed:
        return Cover([], "the record has no seal for its trial")
    if not setups:
        return Cover([], "it has no file")
    found = [min((_differences(seat, old, new, own_prompts) for old in passed), key=len) for new in setups]
    if nearest := min(found, key=len):
        return Cover(nearest)
    if any(found):
        return Cover([], "step two may choose another of its checkpoints than the one that passed")
    kinds = {one.kind for one in (*passed, *setups)}
    if RECORDED in kinds and any(kind_named(kind).prompted for kind in kinds - {RECORDED}):
        return Cover([], "recorded verdicts don't say which prompt they were given under")
    return Cover([])


def not_covered(seat: SeatEntry, cover: Cover) -> str:
    on = f" on {listed(seat.criteria)}" if seat.criteria else ""
    return (
        f"{seat.judge}'s seat covers the prompt and settings that passed{on} in {seat.volume}, and here it differs in "
        f"{', '.join(cover.differences)}, which starts at step one."
    )


def _differences(seat: SeatEntry, old: Setup, new: Setup, own_prompts: Collection[str]) -> list[str]:
    names = [name for name in old.settings | new.settings if old.settings.get(name) != new.settings.get(name)]
    kind = kind_named(new.kind)
    if not kind.sends_window:
        names = [name for name in names if name != "context_tokens"]
    if new.model not in ("", seat.model, *seat.answered_as):
        names.append("model")
    if RECORDED not in (old.kind, new.kind):
        # A user's own prompt is its text, under any name. Two built-in ones may have the same version.
        same_prompt = old.wording == new.wording and (old.prompt == new.prompt or new.prompt in own_prompts)
        names += ["kind"] * (old.kind != new.kind) + ["prompt"] * (kind.prompted and not same_prompt)
    return names


def hold_to_seats(workspace: Workspace, study: Held, *, sealed_as: Contents | None = None) -> Held:
    """The study, provided that the register lets its plan call each of its seated judges seated.

    Under another prompt or other settings, a volume that is already sealed gets a warning instead. For an amendment,
    ``sealed_as`` is its last seal's contents, and the same goes for each judge that the amendment leaves alone.
    """
    entries = read_seats(workspace)
    where = f"assets/{study.volume}/volume.toml"
    bars = {judge: bar for judge in study.seated if (bar := why_not_seated(study, judge, entries))}
    warnings = []
    for judge, seat in seats_relied_on(study, entries).items():
        cover = cover_in(workspace, study, seat)
        if cover.doubt:
            warnings.append(f"{judge}'s seat may not cover how it is run here, since {cover.doubt}.")
        elif cover.differences and (study.seals or seated_unchanged(sealed_as or {}, settings_of(study), judge)):
            warnings.append(f"{not_covered(seat, cover)} It counts as seated only because this was already sealed.")
        elif cover.differences:
            bars.setdefault(judge, f"{not_covered(seat, cover)} Undo that, or list it as a candidate.")
    if bars:
        raise InputError(*(f"{where}: {bar}" for bar in bars.values()))
    return study.model_copy(update={"warnings": (*study.warnings, *(f"{where}: {one}" for one in warnings))})


def cover_in(workspace: Workspace, study: Study, seat: SeatEntry, checkpoint: str = "") -> Cover:
    """How far a seat covers its judge in this volume: at the checkpoint that step two chose, or else at any."""
    setups = setups_of(settings_of(study), seat.judge)
    seals = workspace.record / "seals" / f"{seat.volume}.jsonl"
    passed = _passed_as(seals, seals.stat().st_mtime_ns, seat) if seals.is_file() else ()
    cover = cover_of(seat, passed, [setups[checkpoint]] if checkpoint in setups else setups.values(), study.templates)
    tried_on = _tried_on(seals, seals.stat().st_mtime_ns, seat) if seals.is_file() else {}
    if uncovered := _uncovered(tried_on, study.plan.criteria):
        return Cover(cover.differences + uncovered)
    return cover


def _uncovered(tried_on: Mapping[str, CriterionSettings], criteria: Mapping[str, CriterionSettings]) -> list[str]:
    """A seat that names no criterion was won on each draw's own, and covers any that is PASS or FAIL."""
    if not tried_on:
        return [f"the criterion {name}" for name, one in criteria.items() if one.scale != PASS_FAIL.name]
    if not criteria:
        return ["its criterion"]
    return [f"the criterion {name}" for name, one in criteria.items() if tried_on.get(name) != one]


def _in_force(seals: Path, seat: SeatEntry) -> Contents:
    return next((one.get("contents", {}) for one in reversed(Register(seals).read()) if one["at"] <= seat.at), {})


@lru_cache
def _tried_on(seals: Path, _changed_at: int, seat: SeatEntry) -> dict[str, CriterionSettings]:
    plan = _in_force(seals, seat).get("plan", {}) if seat.criteria else {}
    keys = {
        name: {key: plan.get(f"criteria.{name}.{key}") for key in CriterionSettings.model_fields}
        for name in seat.criteria
    }
    return {
        name: CriterionSettings.model_validate({key: json.loads(value) for key, value in own.items() if value})
        for name, own in keys.items()
    }


@lru_cache  # A seal names every draw, and a volume is held to its seats each time that it is read.
def _passed_as(seals: Path, _changed_at: int, seat: SeatEntry) -> tuple[Setup, ...]:
    """The setup that won the seat. An older entry names only the model, which several setups may share."""
    setups = setups_of(_in_force(seals, seat), seat.judge)
    return (
        (setups[seat.way],) if seat.way in setups else tuple(one for one in setups.values() if one.model == seat.model)
    )
