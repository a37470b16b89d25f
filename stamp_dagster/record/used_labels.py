"""The labelled draws that each model has been scored on. They go by their content, so a copy is known again."""

import hashlib
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from itertools import starmap
from typing import NamedTuple

import pandas as pd

from stamp_dagster.core.frozen import FrozenModel
from stamp_dagster.core.settings import Workspace
from stamp_dagster.record.register import TypedRegister

SAME_LABELS = 0.9
"""Labels that agree this often on the same draws are the same labels, however their criterion is now worded."""


class Label(NamedTuple):
    criterion: str
    """The hash of its wording."""
    value: str
    """Blank for a label that is still to come."""


Labels = Mapping[str, Label]
"""By the hash of the draw."""
_NO_TEXT = "id:"
_KNOWN_BY = ["draw_id", "item_id", "question", "messages", "context", "answer", "answer_b"]


class Use(FrozenModel):
    judge: str
    known_as: tuple[str, ...]
    labels: dict[str, Label]


def digest_of(*texts: str) -> str:
    """Saving a file with other line ends, padding or accents does not change it."""
    words = "\0".join(" ".join(unicodedata.normalize("NFKC", text).split()) for text in texts)
    return hashlib.sha256(words.encode(errors="replace")).hexdigest()[:16]


def draw_digests(draws: pd.DataFrame) -> list[str]:
    """A draw with no text has only its ids to be known by. A pair is the same in either order."""
    rows = draws.reindex(columns=_KNOWN_BY, fill_value="").fillna("").to_numpy()
    digests = _known_digests(hash(tuple(rows.flat)))
    if not digests:
        digests[:] = list(starmap(_draw_digest, rows))
    return digests.copy()


@lru_cache(maxsize=8)  # Each judge of a run asks about the same draws. Going by their hash keeps no text in memory.
def _known_digests(rows: int) -> list[str]:
    return []


def _draw_digest(draw: str, item: str, question: str, messages: str, context: str, *answers: str) -> str:
    return (
        digest_of(question, messages, context, *sorted(answers)) if any(answers) else _NO_TEXT + digest_of(draw, item)
    )


def also_among(draws: pd.DataFrame, others: pd.DataFrame) -> "pd.Series[bool]":
    """Whether each draw has the same text as one of the others."""
    alike = draws[draws["answer"].isin(others["answer"])]
    known = draw_digests(others[others["answer"].isin(alike["answer"])])
    return pd.Series(draw_digests(alike), alike.index).isin(known).reindex(draws.index, fill_value=False)


def _register(workspace: Workspace, volume: str) -> TypedRegister[Use]:
    return TypedRegister(workspace.record / "used" / f"{volume}.jsonl", Use)


def keep_use(workspace: Workspace, volume: str, judge: str, known_as: tuple[str, ...], labels: Labels) -> None:
    """Only what the record does not yet hold is added."""
    register = _register(workspace, volume)
    with register.locked():
        for kept in register.read_where("known_as", known_as):
            labels = {draw: label for draw, label in labels.items() if kept.labels.get(draw) != label}
        if labels:
            register.add(Use(judge=judge, known_as=known_as, labels=dict(labels)))


def uses_by_volume(workspace: Workspace) -> dict[str, list[Use]]:
    """Deleted volumes are among them."""
    volumes = sorted(path.stem for path in (workspace.record / "used").glob("*.jsonl"))
    return {volume: _register(workspace, volume).read() for volume in volumes}


def used_before(uses: Mapping[str, list[Use]], known_as: Collection[str], labels: Labels) -> dict[str, set[str]]:
    """By volume, the draws of these labels that a judge known in any of these ways was scored on there."""
    found: dict[str, set[str]] = defaultdict(set)
    for volume, own in uses.items():
        for use in (one for one in own if not set(one.known_as).isdisjoint(known_as)):
            if shared := set(_same_labels(use.labels, labels)):
                found[volume] |= shared
    return found


def _same_labels(then: Labels, now: Labels) -> Iterator[str]:
    """Labels on another criterion are new. So are other labels under the same ids, where there is no text."""
    shared = then.keys() & now.keys()
    agree = sum(then[draw].value == now[draw].value for draw in shared) >= SAME_LABELS * len(shared)
    for draw in shared:
        by_wording = not (draw.startswith(_NO_TEXT) and now[draw].value)
        if agree or (by_wording and then[draw].criterion == now[draw].criterion):
            yield draw
