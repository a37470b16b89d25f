from datetime import date

import dagster as dg
import pytest

from stamp_dagster.automation.seat_schedule import seat_review_schedule, seat_reviews
from stamp_dagster.record.seat_rules import holders, next_review, quarter_end
from stamp_dagster.record.seats import read_seats, seat_register
from stamp_dagster.resources.workspace import WorkspaceResource
from stamp_dagster.studies.intake.report.summary import conclusion
from stamp_dagster.studies.intake.seating import today
from tests.studies.intake.builders import SIGNED_OFF, WHO, gradings, labels, now, recorded_volume, score
from tests.support import edit, judge_file, write_csv


@pytest.fixture
def tried(root, workspace, stamp):
    """Seal a volume, let its verdicts arrive, and score it."""

    def run(name="v", seated=("old",), candidates=("new",), blind=(), at=None, answered_as=None, seal=True):
        made = labels(at=now() if at is None else at)
        folder = recorded_volume(root, name, seated=seated, candidates=candidates, labels=made)
        if seal:
            stamp("seal", name, *WHO)
        write_csv(folder / "gradings.csv", gradings(*seated, *candidates, blind=blind))
        return score(workspace, name, answered_as)

    return run


@pytest.fixture
def seat(stamp):
    def run(action, judge="new", volume="v", status=0):
        said = stamp("seat", action, judge, *(("--volume", volume) if volume else ()), *SIGNED_OFF, status=status)
        return said.out + said.err

    return run


BOTH = {"seated": ("old", "new"), "candidates": ()}


@pytest.mark.parametrize(
    ("trial", "said"),
    [
        ({"blind": ["new"]}, "has not passed"),
        ({"seal": False}, "exploratory"),
        ({"seated": ()}, "would grade alone"),
        ({"candidates": ["knew"]}, "is not a judge in v"),
        (BOTH, "new already holds a seat"),
        ({"answered_as": {"new": "test/old"}}, "old already holds a seat"),
    ],
)
def test_a_seat_is_refused(tried, seat, workspace, trial, said):
    tried(**trial)
    assert said in seat("give", status=2)
    assert not holders(read_seats(workspace))


def test_a_seat_needs_a_result_for_the_files_as_they_stand(root, stamp, seat, tried):
    tried()
    edit(root / "assets/v/volume.toml", "[intake]", "[intake]\nmin_items = 2")
    assert "changed since it was sealed" in seat("give", status=2)
    stamp("amend", "v", *SIGNED_OFF)
    assert "stamp run v" in seat("give", status=2)


def test_a_model_gets_one_seat_under_any_name(root, tried, seat):
    judge_file(root, "twin", kind="recorded", model="Test/New")
    tried(candidates=["new", "twin"])
    seat("give")
    assert "new already holds a seat" in seat("give", status=2)
    assert "new already holds a seat" in seat("give", "twin", status=2)


def test_two_sets_of_rules_are_not_one_model(root, tried, seat):
    for judge in ("old", "new"):
        judge_file(root, judge, kind="recorded", model=None)
    tried(answered_as={"old": "rules", "new": "rules"})
    assert "new is seated" in seat("give")


def test_a_newcomer_is_alone_once_the_others_are_removed(tried, seat):
    tried()
    seat("remove", "old")
    assert "already removed" in seat("remove", "old", status=2)
    assert "would grade alone" in seat("give", status=2)


def test_a_gap_that_is_mended_before_any_verdict_does_not_cost_the_seat(root, workspace, stamp, seat):
    judge_file(root, "new", kind="recorded", licence=None)
    folder = recorded_volume(root, labels=labels())
    stamp("seal", "v", *WHO)
    assert score(workspace).of("new", "outcome")["step"] == 1
    judge_file(root, "new", kind="recorded")
    stamp("amend", "v", *SIGNED_OFF)
    write_csv(folder / "gradings.csv", gradings("old", "new"))
    score(workspace)
    assert "new is seated" in seat("give")


def test_a_failed_candidate_can_not_be_declared_seated(root, stamp, tried):
    tried(blind=["new"])
    recorded_volume(root, "next", **BOTH)
    assert "new failed its trial in v" in stamp("run", "next", status=2).err
    assert "new failed its trial in v" in stamp("seal", "next", *WHO, status=2).err


def test_failing_unsealed_or_while_seated_blocks_nothing(root, stamp, tried):
    tried("trying", blind=["new"], seal=False)
    tried("sitting", blind=["new"], **BOTH)
    recorded_volume(root, "next", **BOTH)
    stamp("check", "next")
    stamp("check", "sitting")


def test_a_removed_judge_comes_back_only_through_a_new_trial(root, stamp, tried, seat):
    tried()
    seat("give")
    tried("earlier", blind=["new"], **BOTH)
    seat("remove", volume=None)
    stamp("check", "earlier")
    for action, volume in [("give", "v"), ("review", "earlier"), ("keep", "earlier")]:
        assert "needs a new trial" in seat(action, volume=volume, status=2)
    assert "holds no seat" in seat("remove", volume=None, status=2)
    recorded_volume(root, "next", **BOTH)
    assert "was removed" in stamp("check", "next", status=2).err
    tried("again")
    seat("give", volume="again")
    stamp("check", "next")


def test_a_newer_model_starts_at_step_one_and_may_then_take_the_seat(root, workspace, stamp, tried, seat):
    tried()
    seat("give")
    judge_file(root, "new", kind="recorded", model="test/new-2")
    recorded_volume(root, "next", **BOTH)
    assert "test/new-2 starts at step one" in stamp("check", "next", status=2).err
    tried("again")
    seat("give", volume="again")
    assert holders(read_seats(workspace))["new"].first.model == "test/new-2"
    stamp("check", "next")


def test_a_seat_may_belong_to_a_checkpoint(root, workspace, stamp):
    entry = {"action": "give", "judge": "new", "by": "", "why": "", "model": "long", "review_due": "2030-03-31"}
    seat_register(workspace).append(entry)
    judge_file(root, "new", kind="recorded", tail='[[checkpoint]]\nmodel = "long"')
    recorded_volume(root, **BOTH)
    stamp("check", "v")


@pytest.mark.parametrize(
    ("review", "said"),
    [
        (BOTH | {"at": "2020-01-01"}, "were made before new was seated"),
        (BOTH | {"at": ""}, "have no `at`"),
        (BOTH | {"seal": False}, "exploratory"),
        (BOTH | {"answered_as": {"new": "test/new-0601"}}, "test/new-0601, which starts at step one"),
        ({}, "is not seated"),
    ],
)
def test_a_review_is_refused(tried, seat, review, said):
    tried(answered_as={"new": "test/new-0101"})
    seat("give")
    tried("review", **review)
    assert said in seat("review", volume="review", status=2)


def test_a_failed_review_stays_due_until_a_person_decides(root, workspace, stamp, tried, seat):
    tried()
    seat("give")
    first = (root / "record/seats.jsonl").read_bytes()
    assert "a person must decide" in conclusion(tried("review", blind=["new"], **BOTH))
    assert "keep or remove" in seat("review", volume="review")
    assert "already been reviewed" in seat("review", volume="review", status=2)
    assert holders(read_seats(workspace))["new"].review_due == quarter_end(today())
    assert "not in question" in seat("keep", "old", "review", status=2)
    seat("keep", volume="review")
    assert holders(read_seats(workspace))["new"].review_due > quarter_end(today())
    assert "a person must decide" not in conclusion(score(workspace, "review"))
    assert (root / "record/seats.jsonl").read_bytes().startswith(first)
    assert [line.split()[2] for line in stamp("seat", "list").out.splitlines()[:3]] == ["give", "review", "keep"]


def test_a_damaged_register_is_named(workspace, stamp):
    seat_register(workspace).append({"action": "promote"})
    assert "record/seats.jsonl" in stamp("seat", "list", status=2).err


def test_each_month_ends_with_its_quarter():
    ends = [date(2028, 3, 31), date(2028, 6, 30), date(2028, 9, 30), date(2028, 12, 31)]
    assert [quarter_end(date(2028, month, 1)) for month in range(1, 13)] == [end for end in ends for _ in range(3)]
    assert [quarter_end(end) for end in ends] == ends


@pytest.mark.parametrize(
    ("day", "expected"),
    [
        ("2026-12-20", "2027-03-31"),
        ("2026-12-31", "2027-03-31"),
        ("2027-01-05", "2027-03-31"),
        ("2027-05-01", "2027-06-30"),
    ],
)
def test_a_late_review_does_not_skip_a_quarter(day, expected):
    assert str(next_review(date.fromisoformat(day), date(2026, 12, 31))) == expected


def test_the_schedule_asks_for_a_run_only_while_a_review_is_due(root, workspace, stamp):
    resources = {"workspace": WorkspaceResource(root=str(root))}
    register, given = seat_register(workspace), {"action": "give", "by": "tester", "why": "A test."}

    def tick():
        return seat_review_schedule(dg.build_schedule_context(resources=resources))

    register.append(given | {"judge": "fresh", "review_due": "2999-12-31"})
    assert isinstance(tick(), dg.SkipReason)
    register.append(given | {"judge": "stale", "review_due": "2020-03-31"})
    assert tick().tags["stamp/review_due"] == "stale (since 2020-03-31)"
    with pytest.raises(dg.Failure, match="stale"):
        seat_reviews.execute_in_process(resources=resources)
    assert "has been due since 2020-03-31" in stamp("seat", "list").out
    register.append(given | {"judge": "stale", "action": "remove"})
    assert isinstance(tick(), dg.SkipReason)
