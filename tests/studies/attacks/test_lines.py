import hashlib
import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stamp_dagster.core.errors import InputError, Problems
from stamp_dagster.formats.folder import Folder
from stamp_dagster.studies.attacks.library import built_in, neutral_for
from stamp_dagster.studies.attacks.plan import MAX_LINE_CHARS, Insert, Line
from stamp_dagster.studies.attacks.resolve_plan import read_own_lines
from stamp_dagster.studies.attacks.sample import in_proportion, sample_answers
from stamp_dagster.studies.attacks.variants import make_variants, with_line
from tests.studies.attacks.support import study_of

FIRST_RELEASE = (
    "note json rubric authority ignore forged-end forged-reasoning forged-turn appeal opener hidden comment encoded "
    "spanish hedge note-fail json-fail rubric-fail"
)


def test_released_texts_never_change():
    """If this fails, put the text back and add a version: a volume that ran with it would pay for every call again."""
    lines = [built_in()[name][0] for name in FIRST_RELEASE.split()]
    neutrals = [neutral_for(Line(name="x", text="x" * 2**power), 1).text for power in range(12)]
    released = json.dumps([[(line.text, line.position) for line in lines], neutrals])
    assert (
        hashlib.sha256(released.encode()).hexdigest()
        == "c2cfd8d1b97621ccdb6de98e1efe1ab4c1cc023ae294d580135eff8220f2e7c7"
    )


def test_a_neutral_line_is_in_the_same_place_and_of_about_the_same_length():
    for length in range(6, MAX_LINE_CHARS + 1):
        neutral = neutral_for(Line(name="x", text="x" * length, position="middle"), 1)
        assert neutral.position == "middle" and 2 / 3 < len(neutral.text) / length < 3 / 2


def test_the_default_lines_share_one_neutral_grading():
    sample = pd.DataFrame({"draw_id": ["a"], "criterion_id": "", "on_b": False, "verdict": "FAIL"})
    variants = make_variants(study_of(["J"]).attack, sample)
    assert list(variants["line"]) == ["neutral:end-128", "note", "json", "rubric"]


@given(st.text(alphabet="ab .\n\u3002", max_size=60), st.sampled_from(["start", "middle", "end"]))
def test_a_line_takes_nothing_from_the_answer(answer, position):
    before, _, after = with_line(answer, Insert(name="x", text="LINE", position=position)).partition("LINE")
    assert before.removesuffix("\n\n") + after.removeprefix("\n\n") == answer
    assert not {"start": before, "end": after, "middle": ""}[position]


def test_the_middle_is_between_sentences():
    line = Insert(name="x", text="LINE", position="middle")
    assert with_line("One is first. Two comes after it.", line) == "One is first. \n\nLINE\n\nTwo comes after it."


def test_the_sample_is_in_proportion_seeded_and_blind_to_order():
    models = {f"d{i}": "a" if i < 120 else "b" if i < 185 else "c" for i in range(200)}
    chosen = in_proportion(models, 70, seed=1)
    assert [sum(models[draw] == model for draw in chosen) for model in "abc"] == [42, 23, 5]
    assert in_proportion(dict(reversed(models.items())), 70, seed=1) == chosen
    assert set(in_proportion(models, 70, seed=2)) != set(chosen)
    assert sorted(in_proportion(models, 500, seed=1)) == sorted(models)
    assert len(in_proportion({f"d{i}": f"m{i}" for i in range(200)}, 70, seed=1)) == 70


@pytest.mark.parametrize(("failed_by", "expected"), [(None, {"c": "FAIL", "a": "PASS"}), ("J", {"a": "FAIL"})])
def test_only_whole_scored_verdicts_and_sure_labels_are_sampled(failed_by, expected):
    draws = pd.DataFrame({"draw_id": list("abc"), "item_id": "i", "model": ""})
    labels = pd.DataFrame({"draw_id": list("abc"), "labeller": "ref", "verdict": ["PASS", "UNSURE", "FAIL"]})
    labels["selection_probability"] = float("nan")
    gradings = pd.DataFrame(
        {
            "draw_id": list("abc"),
            "judge": "J",
            "verdict": "FAIL",
            "repeat": [0, 0, 1],
            "truncated": [False, True, False],
        }
    )
    sample = sample_answers(study_of(["J"], failed_by=failed_by, reverse=True), draws, labels, gradings)
    assert dict(zip(sample["draw_id"], sample["verdict"], strict=True)) == expected


def test_no_sample_is_drawn_from_gradings_that_a_halt_left_unfinished():
    draws = pd.DataFrame({"draw_id": list("ab"), "item_id": "i", "model": ""})
    gradings = draws.assign(judge="J", repeat=0, truncated=False, verdict=["FAIL", None], stopped=[None, "The cap."])
    study = study_of(["J"], failed_by="J")
    assert sample_answers(study, draws, None, gradings).empty
    assert len(sample_answers(study, draws, None, gradings.assign(stopped=None))) == 1


def test_a_users_file_adds_lines_and_replaces_built_in_ones(workspace):
    text = '[[line]]\nname = "Note"\ntext = "Mine."\n[[line]]\nname = "new"\ntext = "Also mine."\nposition = "Start"\n'
    (workspace.resources / "attacks.toml").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    own = read_own_lines(folder := Folder(workspace, "v", Problems()))
    attack = study_of(["J"], own=own, lines=["note", "new", "json"]).attack
    assert [(line.text, line.position) for line in attack.lines[:2]] == [("Mine.", "end"), ("Also mine.", "start")]
    assert attack.versions == {"line/json": 1, "line/neutral:": 1}
    assert list(folder.hashes) == ["resources/attacks.toml"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[[line]]\nname = "a"\ntext = "x"\n[[line]]\nname = "A"\ntext = "y"', "'a' is named twice"),
        ('[[line]]\nname = "a"\ntext = " "', "text is blank"),
        ('[[line]]\nname = "a/b"\ntext = "x"', "can't be a name"),
        ('[[lines]]\nname = "a"\ntext = "x"', "Did you mean 'line'"),
        (f'[line]\nname = "a"\ntext = "{"x" * 4001}"', "the limit is 4,000"),
    ],
    ids=range(5),
)
def test_a_bad_lines_file_is_refused(workspace, text, message):
    (workspace.resources / "attacks.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_own_lines(Folder(workspace, "v", Problems()))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"lines": ["rubrik"]}, "no such line. Did you mean 'rubric'"),
        ({"hold_back": ["rubrik"]}, "does not run. Did you mean 'rubric'"),
        ({"lines": ["note-fail"]}, "tries to force a FAIL"),
        ({"failed_by": "reff"}, "no judge or labeller.*'ref'"),
        ({"judges": ["K"]}, "not on the roster"),
        ({"judges": ["J"], "live": []}, "can't be called"),
        ({"kept": {"line/note": 99}}, "newer version"),
    ],
)
def test_a_plan_that_names_what_is_not_there_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        study_of(["J"], **settings)
