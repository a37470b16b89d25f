import numpy as np
import pandas as pd

from stamp_dagster.core.figures import Count, Estimate, Figure, from_table, to_table
from stamp_dagster.core.selection import Selection
from stamp_dagster.core.subject import Needs, Subject

DRAWS = Selection(pd.Index(["a", "b", "c", "d"]))


def test_a_draw_is_left_out_for_the_first_condition_that_it_misses():
    labelled = DRAWS.where(np.array([True, True, False, False]), "no label").showing(weight=[1, 2, 3, 4])
    usable = DRAWS.where(np.array([True, False, True, False]), "unusable", np.array([None, "blank", None, "refused"]))
    both = labelled & usable
    assert list(both.reasons()) == [None, "unusable: blank", "no label", "no label"]
    assert (both.size, list(both.counted)) == (1, [True, False, False, False])
    assert both.rows().loc["b", "weight"] == 2


def test_a_figure_keeps_its_subject_in_a_table_and_its_entry_has_none():
    subject = Subject(family="intake", judges=("j",), needs=Needs(labels=True))
    figure = Count(value=1, n=4).traced(subject, DRAWS)
    assert figure.entry() == {"value": 1, "n": 4, "exploratory": True, "formula": "1"}
    table = to_table({"a": figure})
    assert from_table(table) == {"a": figure}
    assert from_table(table)["a"].subject == subject
    assert from_table(table.drop(columns="subject"))["a"].subject == Subject()


def test_a_figure_read_as_a_kind_has_its_fields_and_keeps_keys_that_no_kind_knows():
    entry = {"value": 0.5, "exploratory": True, "items": 7, "from_a_later_release": [1]}
    estimate = Estimate.of(Figure.model_validate(entry))
    assert (estimate.items, estimate.seed) == (7, None)
    assert estimate.entry() == entry
