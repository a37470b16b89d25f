"""The first screen: who may grade, why, and what to do next."""

import pytest

from stamp_dagster.core.figures import count
from stamp_dagster.core.seats import SeatEntry
from stamp_dagster.publishing.pages import render_page
from stamp_dagster.studies.intake.results import gather_results
from tests.report.builders import made_up, rows_of, soup
from tests.support import WholePlan, WholeStudy


def entry(action, volume="v", **more):
    return SeatEntry(action=action, judge="j", at="2026-05-01", by="Ana", why="My reason", volume=volume, **more)


def first_screen(outcome, *seats, seated=False, exploratory=False):
    figures = made_up()[0].figures
    changes = {"value": outcome, "exploratory": exploratory, "warning": None}
    changes |= {"failed": {"missed": ["caught_half"]}, "undecided": {"lacks": "labels"}}.get(outcome, {})
    figures["intake/j/outcome"] = figures["intake/j/outcome"].but(**changes)
    roster = {"seated": ("j",) * seated, "candidates": ("j",) * (not seated)}
    study = WholeStudy(volume="v", plan=WholePlan(), reference="ref", sources={}, **roster)
    return soup(render_page(gather_results(study, figures, seats), {}))


GIVEN = entry("give", review_due="2026-06-30")
KEPT = entry("keep", review_due="2026-06-30")


@pytest.mark.parametrize(
    ("outcome", "seats", "seated", "answer", "headline", "step"),
    [
        ("passed", [], True, "Yes", "j passed, and may grade.", "Check j again"),
        ("passed", [GIVEN], False, "Yes", "j passed, and may grade.", "by 2026-06-30"),
        ("passed", [], False, "Not yet", "once a person approves it", "first another has to pass too"),
        ("passed", [entry("remove", None)], True, "No", "j may no longer grade", "Improve j"),
        ("failed", [], True, "Needs a decision", "a person must decide", "stamp seat keep j --volume v"),
        ("failed", [KEPT], True, "Yes, though it failed", "j failed, but may still grade", "spot-check"),
        ("failed", [KEPT, entry("remove", "later")], True, "No", "j may no longer grade", "Improve j"),
        ("failed", [entry("remove")], True, "No", "j may no longer grade", "Improve j"),
        ("failed", [], False, "No", "j failed, and may not grade.", "Improve j"),
        ("undecided", [], True, "Yes, unconfirmed", "has not confirmed it", "Label more answers"),
        ("undecided", [], False, "Not yet", "j may not grade yet", "stamp label draw v"),
    ],
)
def test_each_standing_has_its_own_answer_and_next_step(outcome, seats, seated, answer, headline, step):
    page = first_screen(outcome, *seats, seated=seated)
    assert rows_of(page, "summary")[0]["May it grade?"] == answer
    assert headline in page.find(class_="conclusion").text
    assert step in page.find(class_="steps").text


def test_the_command_that_gives_a_seat_is_offered_only_where_it_would_not_be_refused():
    results, _ = made_up(judges=("a", "b"))
    sealed = {name: one.but(exploratory=False) for name, one in results.figures.items()}
    page = soup(render_page(results.model_copy(update={"figures": sealed}), {}))
    assert page.select_one(".typed").text == "stamp seat give a b --volume v --by NAME --why REASON"
    assert not first_screen("passed").select(".typed")


def test_an_exploratory_pass_approves_nobody():
    page = first_screen("passed", exploratory=True)
    assert rows_of(page, "summary")[0]["May it grade?"] == "Not yet"
    assert "seat give" not in page.header.text and "only after a sealed trial" in page.header.text


def test_a_removed_judge_is_nowhere_called_seated():
    page = first_screen("failed", entry("remove", None), seated=True)
    assert [tag.text for tag in page.select("#judge-j > h3 .tag")] == ["failed", "seat removed"]
    assert rows_of(page, "scores")[1]["Judge"] == "j, seat removed"
    assert rows_of(page, "summary")[0]["Why"] == "It misses most bad answers. Ana removed it: “My reason.”"


def test_the_summary_counts_what_a_judge_missed_and_what_it_wrongly_failed():
    # It is wrong on every fifth of 30 draws: on 0 and 15, which are FAILs, and on 5, 10, 20 and 25.
    (row,) = rows_of(soup(render_page(*made_up())), "summary")
    assert (row["Bad answers it missed"], row["Good answers it failed"]) == ("2 of 10", "4 of 20")


def test_finishing_a_halted_run_comes_before_all_else():
    results, tables = made_up(labelled=6)
    owed = {"run/owed": count(1, 9, "Calls still owed.", reasons=["Raise the cap."])}
    stopped = results.model_copy(update={"complete": False, "figures": results.figures | owed})
    first = soup(render_page(stopped, tables)).select_one(".steps li")
    assert first.text == "Finish the run, which is incomplete. Raise the cap. stamp run v"


def test_each_word_of_the_protocol_is_explained_once_and_no_later_than_its_first_use(finished_vol003):
    page = soup((finished_vol003 / "reports/vol003/index.html").read_text())
    explained = [word.text for word in page("dfn")]
    assert len(explained) == len(set(explained))
    parts = [page.header, *page.select("main > section")]
    uses = {"Draw": "draws", "Volume": "Volume", "Pile": "piles", "Tier one": "tier one", "Changed": "Changed"}
    uses |= {"Step four": "Step four", "Floor": "0.631", "Decision model": "Jev", "Seat": "seated"}
    for word, use in uses.items():
        assert word in [one.text for one in next(part for part in parts if use in part.text)("dfn")]
