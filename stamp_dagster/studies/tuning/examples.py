"""Worked examples: labelled dev draws for a judge's prompt, its mistakes first."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from stamp_dagster.core.judge_file import Example
from stamp_dagster.core.words import counted
from stamp_dagster.stats.agreement import Bools
from stamp_dagster.stats.sampling import seeded_order
from stamp_dagster.studies.intake.pairing import mistakes
from stamp_dagster.studies.tuning.dev_set import DevSet
from stamp_dagster.studies.tuning.versions import Tuned, Version

MOST_CHARS = 40_000
"""Of all the examples together. Every call pays for them."""


def tune_examples(dev: DevSet, count: int) -> Tuned:
    wrong = mistakes(dev.criterion.scale, dev.person, dev.marks(dev.original_attempts))
    chosen = dict(islice(_choose(dev, wrong), count))
    if not chosen:
        return Tuned(
            None, "No dev draw can be an example. One must be public, and short enough for the judge's window."
        )
    note = (
        f"The new version is shown {counted(len(chosen), 'worked example')}: {wrong[list(chosen)].sum()} that the "
        f"judge got wrong, and {sum(bool(one.note) for one in chosen.values())} with a labeller's note."
    )
    return dev.validated(Version(dev.file.model_copy(update={"example": (*dev.file.example, *chosen.values())})), note)


def _choose(dev: DevSet, wrong: Bools) -> Iterator[tuple[int, Example]]:
    """One from an item, while there is room. The labels take turns, so that the examples teach no lean."""
    # A token is about four characters, so this leaves three quarters of a known window for the draw.
    room = min(MOST_CHARS, dev.at_checkpoint(dev.file).window or MOST_CHARS) - sum(map(_size, dev.file.example))
    items = {one.item_id for one in dev.file.example}
    turns = deque(map(iter, _by_label(dev, wrong)))
    while turns:
        for place in (own := turns.popleft()):
            if dev.draws["item_id"].iloc[place] not in items and _size(example := dev.example(place)) <= room:
                items.add(example.item_id)
                room -= _size(example)
                turns.append(own)
                yield place, example
                break


def _by_label(dev: DevSet, wrong: Bools) -> Iterable[list[int]]:
    """Each label's draws: the mistakes first, and then those with a note."""
    ids = dev.draws["draw_id"]
    places = {ids.iloc[place]: int(place) for place in np.flatnonzero(dev.fitted & dev.public)}
    shuffled = seeded_order(places, dev.study.plan.seed, "examples")
    by_label = defaultdict(list)
    for draw in sorted(shuffled, key=lambda draw: (not wrong[places[draw]], draw not in dev.notes)):
        by_label[round(dev.person.codes[places[draw]])].append(places[draw])
    return by_label.values()


def _size(example: Example) -> int:
    return len(example.conversation + example.context + example.answer + example.answer_b + example.note)
