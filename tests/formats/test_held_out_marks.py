import json

import pytest

from stamp_dagster.core.errors import InputError
from stamp_dagster.formats.held_out import is_held_out

HELD = [
    {"held_out": True},
    {"a": [{"b": {"isHoldout": "yes"}}]},
    {"Held-Out": 1},
    {"hled_out": True},
    {"held_out": False, "more": {"withheld": True}},
    {"dataset_split": "Hold-out"},
    {"tags": ["maths", "held out"]},
    {"visibility": "private"},
]
PUBLIC = [
    {"held_out": False, "holdout": None},
    {"split": "test", "tags": ["maths", "private law"]},
    {"tax_withheld": 1200, "holdout_accuracy": 0.93},
    {"note": "The sum withheld: true to form."},
]
UNCLEAR = [{"held_out": "SECRET"}, {"a": {"holdout": 2}}, {"held_out": {"why": "SECRET"}}, {"not_held_out": False}]
FORMS = pytest.mark.parametrize("form", [lambda one: one, json.dumps, repr, lambda one: json.dumps([json.dumps(one)])])


@FORMS
def test_a_mark_is_found_at_any_depth_in_any_spelling_and_in_a_record_saved_as_text(form):
    assert [one for one in HELD if not is_held_out("here", None, {"metadata": form(one)})] == []
    assert [one for one in PUBLIC if is_held_out("here", {"metadata": form(one)})] == []


@FORMS
@pytest.mark.parametrize("record", UNCLEAR)
def test_an_unclear_mark_is_refused_and_its_value_is_not_quoted(form, record):
    with pytest.raises(InputError, match=r"here: '\w+' is not true or false") as refused:
        is_held_out("here", form(record))
    assert "SECRET" not in str(refused.value)
