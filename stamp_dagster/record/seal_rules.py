"""What a seal covers, and what may arrive after it."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

import numpy as np
import pandas as pd

from stamp_dagster.core.changes import SEALED_TABLES, Change
from stamp_dagster.core.study import Study
from stamp_dagster.core.volume import Volume
from stamp_dagster.core.words import counted
from stamp_dagster.record.rounds import round_column

Contents = dict[str, dict[str, str]]
"""By section, then by key: a value, or the hash of a long one."""

_UNSEALED = {
    *("cap_usd", "halt_at", "watch", "concurrency", "requests_per_minute"),
    *("timeout_seconds", "max_tries", "backoff_seconds"),
}
"""Settings that may change after the seal, with no amendment."""
_NO_FIGURE = ("title", "credit", "labellers", "price", "api_key_env", "headers_env")
"""Settings whose amendment is not material."""
_PRIVATE = (
    *("base_url", "api_key_env", "headers_env", "system", "example", "settings", "checkpoint", "tokenizer"),
    *("criterion", "criteria"),
    *("attack.lines", "attack.reverse_lines", "attack.hold_back"),
)
"""Settings whose values an amendment does not quote."""
_as_json = json.JSONEncoder(sort_keys=True).encode


def sha256_of(value: object) -> str:
    return hashlib.sha256(value if isinstance(value, bytes) else _as_json(value).encode()).hexdigest()


def _digest(value: object) -> str:
    return sha256_of(value)[:32]


def _flat(value: Any, path: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict) and value:
        for key, inner in value.items():
            if path or key not in _UNSEALED:
                yield from _flat(inner, f"{path}.{key}" if path else key)
    elif path:
        yield path, _as_json(value)


def contents_of(volume: Volume[Study]) -> Contents:
    """What is sealed is what was read, not its bytes: saving a file again, or reordering its rows, is no change.

    Defaults and blank cells are left out, so that a release which adds a key or a column breaks no seal.
    """
    labels = volume.labels
    # By design, a round changes the chances of earlier rounds, and makes the table's own labels certain.
    chances = labels["selection_probability"]
    rounds = labels.get(round_column(labels), pd.Series("", labels.index))
    in_rounds = f"record/labels/{volume.study.volume}" in volume.study.sources
    labels = labels.assign(selection_probability=chances.mask((chances == 1) | ((rounds != "") & in_rounds)))
    label_key = ["labeller", "draw_id"]
    grading_key = ["judge", "repeat", "draw_id"]
    if volume.study.plan.criteria:
        label_key = ["labeller", "criterion_id", "draw_id"]
        grading_key = ["judge", "criterion_id", "swapped", "repeat", "draw_id"]
    return {
        **settings_of(volume.study),
        **({} if volume.bank is None else {"bank": _rows(volume.bank, ["item_id"], list(volume.bank.columns))}),
        "draws": _rows(volume.draws, ["draw_id"], list(volume.draws.columns)),
        "labels": _rows(labels, label_key, ["verdict", "at", "selection_probability"]),
        "gradings": _rows(volume.gradings, grading_key, ["verdict", "cause", "probability", "truncated"]),
    }


def settings_of(study: Study) -> Contents:
    """The part of a seal that is not rows: the plan, the judges' and models' files and the prompts."""
    settings = {"plan": study.plan} | {f"judge {name}": file for name, file in study.judges.items()}
    settings |= {f"model {name}": file for name, file in study.models.items()}
    return {
        **{name: dict(_flat(one.model_dump(mode="json", exclude_defaults=True))) for name, one in settings.items()},
        "prompts": {name: _digest(text) for name, text in study.wording().items()},
    }


def _rows(table: pd.DataFrame, key: list[str], columns: list[str]) -> dict[str, str]:
    """Each row's hash, by its key as a JSON list. Most rows of verdicts are alike, and are hashed only once."""

    @lru_cache(maxsize=1_000, typed=True)
    def row_digest(_negative: bool, *row: object) -> str:
        return _digest({c: v for c, v in zip(columns, row, strict=True) if v != "" and v is not False})

    negative = np.signbit(table[columns].select_dtypes(float).to_numpy()).any(axis=1)  # -0.0 == 0.0, but not as JSON.
    values = table[columns].astype(object).to_numpy(na_value="").T.tolist()
    parts = (map(cache(_as_json), table[name].tolist()) for name in key)
    keys = map("[{}]".format, map(", ".join, zip(*parts, strict=True)))
    return dict(zip(keys, map(row_digest, negative.tolist(), *values), strict=True))


def changes_between(before: Contents, after: Contents) -> list[Change]:
    changes = []
    for section in before | after:
        old = before.get(section, {})
        new = after.get(section, {})
        if old != new:
            changes += [Change(section, k, old.get(k), new.get(k)) for k in old | new if old.get(k) != new.get(k)]
    return changes


def planned_arrivals(changes: list[Change], known: Contents, sealed: Contents, volume: Volume[Study]) -> set[Change]:
    """The additions that need no amendment.

    On each criterion, a labeller's labels or a judge's recorded verdicts may arrive once if there were none before.
    Where the plan gives the size of a round, labels may instead arrive at any time, up to that many for each labeller.
    Rows about dev draws don't count as having been there. A bank's answers may always arrive.
    """
    round_size = volume.study.plan.labels_to_come
    dev = volume.dev_draws

    def source(key: str) -> str:
        """The row's key without its draw, and whether that is a dev draw."""
        *who, draw = json.loads(key)
        return str((who, draw in dev))

    arrivals = {one for one in changes if one.section == "draws" and one.before is None and volume.study.models}
    for section in ("labels", "gradings"):
        added = [change for change in changes if change.section == section and change.before is None]
        if not added:
            continue
        had, at_seal = (Counter(map(source, one.get(section, {}))) for one in (known, sealed))
        new = Counter(source(change.key) for change in added)
        if section == "labels" and round_size:
            planned = {who for who, n in new.items() if had[who] + n - at_seal[who] <= round_size}
        else:
            planned = {who for who in new if not had[who]}
        arrivals.update(change for change in added if source(change.key) in planned)
    return arrivals


def summary(changes: list[Change]) -> list[str]:
    """For the public record: rows are counted, not named, since a draw's id may be held out."""
    rows = Counter((SEALED_TABLES[one.section], one.verb) for one in changes if one.section in SEALED_TABLES)
    counts = [f"{counted(n, noun)} {verb}" for (noun, verb), n in rows.items()]
    return [_in_public(change) for change in changes if change.section not in SEALED_TABLES] + counts


def _in_public(change: Change) -> str:
    """An amendment is signed, and published as it stands, so it quotes nothing that a bundle leaves out."""
    if change.key.startswith("line/"):
        return f"an attack line was {change.verb}"
    return f"{change.section}: {change.key} was {change.verb}" if change.key.startswith(_PRIVATE) else str(change)


def is_material(changes: list[Change]) -> bool:
    return any(change.key.partition(".")[0] not in _NO_FIGURE for change in changes)
