"""A scale's own module is all that it takes to read its values from a table."""

import pytest

from stamp_dagster.core.scale import Key, Scale
from stamp_dagster.core.table_options import TableOptions
from stamp_dagster.formats.verdict_words import VerdictWords


class Tone(Scale):
    wording = "warm or cold"
    words = {"warm": "warm", "cold": "cold"}  # noqa: RUF012
    keys = (Key("warm", "Warm", "w"), Key("cold", "Cold", "c"))

    def read_reply(self, stated):
        return self.words.get(stated)


class Stars(Tone):
    wording = "a score from 1 to 5"
    words = {}  # noqa: RUF012

    def read_number(self, number, threshold):
        return f"{number:g}" if 1 <= number <= 5 else None


def test_a_choice_is_read_in_any_spelling_and_only_a_label_can_be_unsure():
    cells = ["Warm.", "**cold**", "", "unsure"]
    judge, person = (VerdictWords(TableOptions(), labels=labels, scale=Tone()) for labels in (False, True))
    assert list(map(judge.read, cells)) == ["warm", "cold", None, None]
    assert list(map(person.read, cells)) == ["warm", "cold", None, "UNSURE"]
    with pytest.raises(ValueError, match="'PASS' is not warm or cold"):
        judge.read("PASS")


def test_a_score_is_read_within_its_range_unless_the_user_calls_it_unusable():
    words = VerdictWords(TableOptions(unusable_words=["1"]), scale=Stars())
    assert list(map(words.read, ["4.0", "2,5", "1"])) == ["4", "2.5", None]
    with pytest.raises(ValueError, match="'7' is not a score from 1 to 5"):
        words.read("7")


def test_a_labeller_is_offered_the_scales_keys_and_unsure():
    assert [key.shortcut for key in Tone().label_keys] == ["w", "c", "u"]
    assert Tone().label_wording == "warm, cold or UNSURE"
