import pytest

from stamp_dagster.core.criterion_settings import CriterionSettings
from stamp_dagster.core.table_options import TableOptions
from stamp_dagster.formats.verdict_words import VerdictWords, grading
from stamp_dagster.scales import scale_of

TONE = scale_of(CriterionSettings(scale="choice", options=["warm", "cold", "2"]))
STARS = scale_of(CriterionSettings(scale="score", low=1, high=5))


def test_a_choice_is_read_in_any_spelling_and_only_a_label_can_be_unsure():
    cells = ["Warm.", "**cold**", "2.0", "", "unsure"]
    judge, person = (VerdictWords(TableOptions(), labels=labels, scale=TONE) for labels in (False, True))
    assert list(map(judge.read, cells)) == ["warm", "cold", "2", None, None]
    assert list(map(person.read, cells)) == ["warm", "cold", "2", None, "UNSURE"]
    assert grading(judge.read("PASS")) == {"cause": "off_scale"}
    with pytest.raises(ValueError, match="'PASS' is off the scale: it is not warm, cold or 2"):
        person.read("PASS")


def test_a_score_is_read_within_its_range_unless_the_user_calls_it_unusable():
    words = VerdictWords(TableOptions(unusable_words=["1"]), scale=STARS)
    assert list(map(words.read, ["4.0", "2,5", "1"])) == ["4", "2.5", None]
    assert [grading(words.read(text)) for text in ("7", "nan", "inf", "PASS")] == [{"cause": "off_scale"}] * 4
