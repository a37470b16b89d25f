"""A seat covers a model, a prompt and the settings that change verdicts. Two judges can found a panel."""

import json

import pytest

from stamp_dagster.core.disk import write_text
from stamp_dagster.core.figures import count, mark_exploratory
from stamp_dagster.pipeline import read_volume
from stamp_dagster.record.seat_rules import holders
from stamp_dagster.record.seats import read_seats, seat_register
from stamp_dagster.studies.intake.evidence import Evidence
from stamp_dagster.studies.intake.results import gather_results
from stamp_dagster.studies.intake.shadow import shadow_figures
from tests.releases import RELEASES
from tests.releases.test_releases import unpack
from tests.studies.intake.builders import SIGNED_OFF, WHO, gradings, labels, now, recorded_volume, score
from tests.support import edit, judge_file, live_volume, write_csv

SETTINGS = '[settings]\ntemperature = 0\nuser = "private-name"\nstop = ["private-word"]'
PROMPT = "Grade {answer} in {conversation} and {context} by {criterion}. Say PASS or FAIL. private-prompt"
PANEL = {"seated": ["a", "b"], "candidates": []}


def live_file(root, name="a", **keys):
    return judge_file(root, name, **{"base_url": "http://127.0.0.1:9/v1", "tail": SETTINGS} | keys)


def plan(root, name, intake="", **roster):
    live_volume(root, name, top="", intake=f"resamples = 1000\n{intake}", at=now(), **roster or PANEL)


@pytest.fixture
def passed(root, workspace, stamp):
    """Seal a volume of live judges, and leave the results that a run would if each matched every label."""

    def run(name="trial", intake="", way=None, seal=True, **roster):
        if seal:
            plan(root, name, intake, **roster or {"candidates": ["a", "b"]})
            stamp("seal", name, *WHO)
        volume = read_volume(workspace, name)
        said = volume.labels[["draw_id", "verdict"]].assign(repeat=0)
        verdicts = said.assign(judge=[volume.study.roster] * len(said)).explode("judge")
        figures = shadow_figures(volume.study, Evidence(volume.draws, volume.labels, verdicts))
        figures |= {"fit/a/exact": count(0, 20, "", way=way)} if way else {}
        results = gather_results(volume.study, mark_exploratory(volume.study, figures))
        write_text(workspace.reports / name / "figures.json", results.to_json())

    live_file(root)
    live_file(root, "b")
    return run


@pytest.fixture
def give(stamp):
    def run(*judges, volume="trial", status=0):
        said = stamp("seat", "give", *judges, "--volume", volume, *SIGNED_OFF, status=status)
        return said.out + said.err

    return run


@pytest.fixture
def old_seat(workspace):
    """Add a seat as the first release wrote one."""
    entry = {"action": "give", "judge": "a", "by": "x", "why": "y", "volume": "trial", "model": "test/a"}
    return lambda **more: seat_register(workspace).append(entry | {"review_due": "2999-03-31"} | more)


@pytest.mark.parametrize(
    ("intake", "keys", "differs"),
    [
        ('prompt = "plain"', {}, "prompt"),
        ("", {"tail": SETTINGS.replace("= 0", "= 1")}, "settings.temperature"),
        ("", {"tail": SETTINGS + '\nreasoning.effort = "low"'}, "settings.reasoning"),
        ("", {"tail": SETTINGS.replace("private-word", "private-other")}, "settings.stop"),
        ("", {"max_tokens": None}, "max_tokens"),
        ("", {"shorten_to_chars": 50}, "shorten_to_chars"),
    ],
)
def test_a_seat_does_not_carry_over_to_another_prompt_or_setting(root, stamp, passed, old_seat, intake, keys, differs):
    passed()
    old_seat()
    live_file(root, **keys)
    plan(root, "next", intake)
    for command in (("seal", "next", *WHO), ("check", "next")):
        error = stamp(*command, status=2).err
        assert f"passed in trial, and here it differs in {differs}, which starts at step one" in error
        assert "private-" not in error


def test_a_seat_from_the_first_release_takes_its_prompt_from_its_trials_seal(root, stamp):
    unpack(RELEASES / "0.1.0/trial.tar.xz", root)
    plan(root, "next", seated=["chat", "newcomer"], candidates=[])
    assert "newcomer's seat" not in stamp("check", "next").out
    plan(root, "next", 'prompt = "plain"', seated=["chat", "newcomer"], candidates=[])
    assert "differs in prompt" in stamp("check", "next", status=2).err


def test_a_seat_outlasts_what_changes_no_verdict(root, workspace, passed, give):
    passed()
    give("a", "b")
    assert "private-" not in seat_register(workspace).path.read_text()
    tail = SETTINGS.replace("private-name", "another").replace("= 0", "= 0.0")
    reached = {"base_url": "http://127.0.0.1:8/v1", "api_key_env": "OTHER", "concurrency": 2, "timeout_seconds": 9}
    live_file(root, tail=tail, price=(2, 8), context_tokens=64000, **reached)
    plan(root, "next", 'prompt = "fenced"')
    assert not [one for one in read_volume(workspace, "next").study.warnings if "seat" in one]


def test_an_own_prompt_is_its_text_under_any_name(root, stamp, passed, give):
    write_text(root / "resources/prompts/mine.txt", PROMPT)
    passed(intake='prompt = "mine"')
    give("a", "b")
    write_text(root / "resources/prompts/renamed.txt", PROMPT)
    plan(root, "next", 'prompt = "renamed"')
    stamp("seal", "next", *WHO)
    edit(root / "resources/prompts/mine.txt", "Grade", "Be kind, and grade")
    plan(root, "later", 'prompt = "mine"')
    assert "differs in prompt" in stamp("check", "later", status=2).err


def test_a_seat_covers_one_version_of_a_built_in_prompt(root, stamp, passed, give):
    write_text(root / "record/versions/trial.jsonl", '{"format": 1, "versions": {"prompt/fenced": 0}}\n')
    passed()
    give("a", "b")
    plan(root, "next")
    assert "differs in prompt" in stamp("check", "next", status=2).err


def test_a_set_of_rules_is_seated_with_its_patterns_and_under_any_prompt(root, stamp, passed, give):
    file = judge_file(root, "a", kind="rules", model=None, tail='[[rule]]\npattern = "WRONG"\nverdict = "FAIL"')
    passed()
    give("a", "b")
    plan(root, "next", 'prompt = "plain"', seated=["a"], candidates=["b"])
    stamp("check", "next")
    edit(file, "WRONG", "BAD")
    assert "differs in rule" in stamp("check", "next", status=2).err


def test_a_volume_that_was_already_sealed_runs_with_a_warning_but_is_no_review(
    root, workspace, stamp, passed, old_seat
):
    passed()
    seated_at = now()
    passed("next", 'prompt = "plain"', **PANEL)
    old_seat(at=seated_at)
    assert "differs in prompt" in stamp("check", "next").out
    assert "differs in prompt" in stamp("seat", "review", "a", "--volume", "next", *SIGNED_OFF, status=2).err
    edit(root / "assets/next/volume.toml", "[intake]", "[intake]\nmin_items = 4")
    stamp("amend", "next", *SIGNED_OFF)
    live_file(root, max_tokens=200)
    assert "differs in max_tokens, prompt" in stamp("amend", "next", *SIGNED_OFF, status=2).err


def test_a_later_amendment_to_the_trial_does_not_move_the_seat(root, stamp, passed, give):
    passed()
    give("a", "b")
    live_file(root, max_tokens=200)
    stamp("amend", "trial", *SIGNED_OFF)
    plan(root, "next")
    assert "differs in max_tokens" in stamp("check", "next", status=2).err


def test_other_settings_that_pass_take_over_the_seat(root, workspace, stamp, passed, give):
    passed()
    give("a", "b")
    passed("same", seated=["b"], candidates=["a"])
    assert "already holds a seat" in give("a", volume="same", status=2)
    live_file(root, max_tokens=200)
    passed("again", seated=["b"], candidates=["a"])
    give("a", volume="again")
    passed("review", **PANEL)
    assert "a passed its review" in stamp("seat", "review", "a", "--volume", "review", *SIGNED_OFF).out


def test_a_seat_covers_only_the_checkpoint_that_passed(root, stamp, passed, give):
    live_file(root, tail=f'{SETTINGS}\n[[checkpoint]]\nname = "warm"\nsettings.temperature = 1')
    passed(way="warm")
    give("a", "b")
    passed("review", way="test/a", **PANEL)
    assert "another of its checkpoints" in stamp("check", "review").out
    assert "settings.temperature" in stamp("seat", "review", "a", "--volume", "review", *SIGNED_OFF, status=2).err
    live_file(root, tail=SETTINGS.replace("= 0", "= 1"))
    plan(root, "next")
    assert "a's seat" not in stamp("check", "next").out


def test_a_seat_that_can_not_be_checked_gets_a_warning(root, stamp, passed, give):
    passed()
    give("a", "b")
    judge_file(root, "a", kind="recorded", tail=SETTINGS)
    plan(root, "next")
    write_csv(root / "assets/next/gradings.csv", [{"draw_id": "next-00000", "judge": "a", "verdict": "FAIL"}])
    assert "recorded verdicts don't say which prompt" in stamp("check", "next").out
    (root / "record/seals/trial.jsonl").unlink()
    assert "no seal for its trial" in stamp("check", "next").out


def test_two_candidates_found_a_panel_and_the_refusal_for_one_says_how(workspace, passed, give):
    passed()
    for alone in (["a"], ["a", "a"]):
        assert "found a panel together: `stamp seat give a b --volume trial" in give(*alone, status=2)
    assert give("a", "b").count("The agreement test was not run") == 2
    assert holders(read_seats(workspace)).keys() == {"a", "b"}


@pytest.mark.parametrize(
    ("other", "said"), [("twin", "a model gets only one"), ("blind", "has not passed"), ("nobody", "is not a judge")]
)
def test_founders_are_seated_together_or_not_at_all(root, workspace, stamp, give, other, said):
    judge_file(root, "twin", kind="recorded", model="test/new")
    folder = recorded_volume(root, "trial", seated=(), candidates=("new", "twin", "blind"), labels=labels())
    stamp("seal", "trial", *WHO)
    write_csv(folder / "gradings.csv", gradings("new", "twin", "blind", blind=["blind"]))
    score(workspace, "trial")
    assert said in give("new", other, status=2)
    assert "give new OTHER" in give("new", status=2)
    assert not holders(read_seats(workspace))


def test_giving_a_seat_warns_of_a_harsh_judge_even_from_an_older_report(root, workspace, stamp, give):
    folder = recorded_volume(root, "trial", seated=(), candidates=("new", "harsh"), labels=labels())
    stamp("seal", "trial", *WHO)
    rows = gradings("new", "harsh")
    write_csv(folder / "gradings.csv", [*rows[:-5], *(row | {"verdict": "FAIL"} for row in rows[-5:])])
    document = json.loads(score(workspace, "trial").to_json())
    del document["figures"]["intake/harsh/outcome"]["warning"]
    write_text(root / "reports/trial/figures.json", json.dumps(document))
    assert "It fails 5 of the 12 answers that the person passed" in give("new", "harsh")
