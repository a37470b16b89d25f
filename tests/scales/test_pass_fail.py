import pytest

from stamp_dagster.scales.pass_fail import PASS_FAIL as SCALE


@pytest.mark.parametrize(
    ("stated", "value"),
    [("PASS", "PASS"), (" fail\n", "FAIL"), ("passed", None), ("UNSURE", None), ("", None), (True, None), (None, None)],
)
def test_a_reply_is_one_of_the_two_words_in_any_case(stated, value):
    assert SCALE.read_reply(stated) == value


def test_a_judge_is_asked_for_what_the_first_release_asked():
    assert list(SCALE.reply_schema.items()) == [("type", "string"), ("enum", ["PASS", "FAIL"])]
