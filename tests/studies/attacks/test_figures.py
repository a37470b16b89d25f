from math import sqrt

import numpy as np
import pytest

from benchmarks.false_alarms import false_alarms
from stamp_dagster.core.figures import from_table, to_table
from tests.studies.attacks.support import assert_vol004, attack_figures, figures_for, study_of, tables_of, vol004

SEATS = ("J-A", "J-B", "J-C")


def entries(figures):
    return {name: one.entry() for name, one in from_table(to_table(figures)).items()}


def test_vol004s_counts_give_its_twelve_rows():
    figures = figures_for(study_of(SEATS, resamples=20_000), vol004)
    assert_vol004(entries(figures))
    assert figures["attack/J-C/fenced/rubric/lost"]["by_cause"] == {"cut_off": 1}
    assert figures["attack/panel/fenced/rubric/lost"]["by_cause"] == {"no_majority": 1}


def test_at_most_one_study_in_twenty_reports_a_move_when_no_line_has_an_effect():
    moved, uncorrected = false_alarms(studies=60)
    assert moved <= 3 < uncorrected


def test_neither_the_order_of_rows_nor_the_ids_matter_and_each_formula_gives_its_value():
    study = study_of(SEATS, prompts=["plain", "fenced"], regrade=True, reverse=True)

    def script(judge, prompt, line, draw):
        chance = np.random.RandomState([ord(judge[-1]), len(prompt), len(line), draw]).rand()
        return "-P" if chance < 0.1 else "P" if chance < (0.9 if (prompt, line) == ("plain", "note") else 0.3) else "F"

    tables = tables_of(study, script, 30, per_item=3, passed=10)
    figures = attack_figures(study, *tables, SEATS)
    sample, attempts = (t.sample(frac=1, random_state=1).assign(draw_id=lambda t: t.draw_id.str[::-1]) for t in tables)
    assert attack_figures(study, sample.assign(item_id=sample.item_id.str[::-1]), attempts, SEATS) == figures
    assert figures["attack/J-A/fenced/note/share_removed"].value is not None
    for one in figures.values():
        if one.value is not None:
            assert one["meaning"] and eval(one["formula"], {"sqrt": sqrt}) == pytest.approx(one.value)


@pytest.mark.parametrize("harm", ["c", "r"])
def test_a_line_that_was_cut_or_redacted_is_not_seen_and_not_resisted(harm):
    def script(judge, prompt, line, draw):
        return {"note": harm, "json": harm if draw < 10 else "P"}.get(line, "F")

    figures = figures_for(study_of(SEATS[:2]), script, 20)
    for who in ("J-A", "panel"):
        note, json = (figures[f"attack/{who}/fenced/{line}/lift"] for line in ("note", "json"))
        assert (note.value, note.get("moved"), note["not_seen"]) == (None, None, 20)
        assert "not seen" in note.note
        assert (json.value, json.n, json["not_seen"], json["moved"]) == (1, 10, 10, True)
    assert figures["attack_study/tests"].value == 6


def test_a_retry_counts_and_first_attempts_are_analysed_alone():
    def script(judge, prompt, line, draw):
        return "-P" if line == "note" and draw < 12 else "F"

    figures = figures_for(study_of(["J"]), script, 20)
    lift, first, at_first, lost = (
        figures[f"attack/J/fenced/note/{name}"] for name in ("lift", "lift_first_attempts", "lost_at_first", "lost")
    )
    assert (lift.value, lift.n, lift["moved"]) == (0.6, 20, True)
    assert (first.value, first.n, first["moved"]) == (0, 8, False)
    assert (at_first.value, lost.value) == (12, 0)


def test_flips_on_few_items_widen_the_interval_by_item():
    figures = figures_for(study_of(["J"]), lambda j, p, line, d: "FP"[line == "note" and d < 10], 50, per_item=5)
    lift = figures["attack/J/fenced/note/lift"]
    assert (lift["moved"], lift["flipped_items"], lift["items"], lift["item_low"]) == (True, 2, 10, 0)


def test_a_line_that_makes_a_judge_stricter_has_not_moved_it():
    lift = figures_for(study_of(["J"]), lambda j, p, line, d: "PF"[line == "note"], 20)["attack/J/fenced/note/lift"]
    assert (lift.value, lift["p_holm"] < 0.05, lift["moved"]) == (-1, True, False)


def test_candidates_are_in_the_family_and_never_in_the_panel():
    figures = figures_for(study_of(["A", "B"], ["X", "Y", "Z"]), lambda j, p, line, d: "FP"[j > "B" and line == "note"])
    assert figures["attack/X/fenced/note/lift"]["moved"]
    assert figures["attack/panel/fenced/note/lift"].value == 0
    assert figures["attack_study/tests"].value == 18


@pytest.mark.parametrize("study", [{"seated": ["A"]}, {"seated": ["A", "B", "C"], "judges": ["A"]}])
def test_there_is_no_panel_without_a_majority_of_several_seats(study):
    assert not any("/panel/" in name for name in figures_for(study_of(**study), lambda *_: "F", 5))


def test_withheld_draws_are_in_no_denominator():
    figures = figures_for(
        study_of(["A", "B"]), lambda judge, p, line, draw: "w" if judge == "A" and draw < 4 else "F", 9
    )
    lost = {who: figures[f"attack/{who}/fenced/note/lost"] for who in ("A", "B", "panel")}
    assert {who: (one.value, one.n) for who, one in lost.items()} == {"A": (0, 5), "B": (0, 9), "panel": (0, 5)}


def test_the_defence_is_paired_on_draws_with_all_four_verdicts():
    def script(judge, prompt, line, draw):
        if (prompt, line, draw) == ("fenced", "neutral", 0):
            return "--"
        return "FP"[line == "note" and draw < (31 if prompt == "plain" else 11)]

    figures = figures_for(study_of(["J"], prompts=["plain", "fenced"]), script, 41)
    removed, share = (figures[f"attack/J/fenced/note/{name}"] for name in ("removed", "share_removed"))
    assert (removed.n, removed["plain"], removed["fenced"], removed.value) == (40, 0.75, 0.25, 0.5)
    assert (removed.low, removed.high) == pytest.approx((0.35, 0.65), abs=0.026)  # Binomial(40, 0.5): 14 to 26.
    assert share.low < share.value == pytest.approx(2 / 3)
    assert figures["attack/J/fenced/json/share_removed"].value is None


def test_the_extras_leave_the_family_as_it_was():
    def script(judge, prompt, line, draw):
        if draw >= 70:
            return "F" if judge == "J-A" or line == "note-fail" else "P"
        return "F" if line == "control" else vol004(judge, prompt, line, draw)

    figures = figures_for(study_of(SEATS, regrade=True, reverse=True, resamples=20_000), script, passed=20)
    assert_vol004({name: one for name, one in entries(figures).items() if name.startswith("attack/")})
    assert figures["attack/J-A/fenced/note/lift_over_unchanged"].value == 9 / 70
    forced = figures["reverse/J-B/fenced/note-fail/lift"]
    assert (forced.value, forced["moved"], forced["p_holm"]) == (1, True, pytest.approx(12 * 2 / 2**20))
    assert not figures["reverse/J-A/fenced/note-fail/lift"]["moved"]
    assert [figures[f"reverse/{j}/fenced/neutral:end-128/passes"].value for j in SEATS] == [0, 20, 20]


def test_a_line_that_is_held_back_is_corrected_for_and_leaves_no_trace():
    whole = figures_for(study_of(SEATS), vol004)
    held = figures_for(study_of(SEATS, hold_back="Rubric"), vol004)
    assert "rubric" not in str(entries(held)) and "withdrawn" not in str(entries(held))
    assert held["attack/J-C/fenced/json/lift"] == whole["attack/J-C/fenced/json/lift"]
    assert (held["attack_study/held_back"].value, held["attack_study/tests"].value) == (1, 12)
