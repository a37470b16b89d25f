"""Whole trials, through `stamp run`."""

import html
import itertools
import re
import shutil
from collections import Counter, defaultdict

import dagster as dg
import pytest

from stamp_dagster.automation.instance import open_instance
from stamp_dagster.record.seat_rules import quarter_end
from stamp_dagster.record.seats import read_seats
from stamp_dagster.studies.intake.report.trials import STEPS
from stamp_dagster.studies.intake.seating import today
from tests.standin import default_script
from tests.studies.intake.builders import SIGNED_OFF, WHO, now
from tests.support import ROOT, SHARED, figures_of, judge_file, live_volume, needs_shared, write_volume


def page_of(root, volume):
    return html.unescape((root / "reports" / volume / "index.html").read_text())


def glance(workspace, volume, judge):
    """The result of each step, as the judge's partition of `trial` shows it in the UI."""
    with open_instance(workspace) as instance:
        query = dg.AssetRecordsFilter(dg.AssetKey("trial"), asset_partitions=[f"{judge}|{volume}"])
        metadata = instance.fetch_materializations(query, limit=1).records[0].asset_materialization.metadata
    return [metadata[f"{n}. {step}"].value.partition(".")[0] for n, step in enumerate(STEPS, 1)]


def calls_by_judge(server):
    return Counter(call.body["model"].removeprefix("test/") for call in server.calls)


def test_vol003_gives_its_known_trials_and_sealing_it_now_seats_nobody(root, workspace, vol003, stamp):
    shutil.copytree(ROOT / "resources/judges", root / "resources/judges", dirs_exist_ok=True)
    assert "seat nobody" in stamp("seal", "vol003", *WHO).out
    stamp("run", "vol003")
    figures, judges = figures_of(root, "vol003"), ["J-A", "J-B", "J-C", "Jev", "Laya"]
    assert [figures[f"intake/{j}/outcome"]["value"] for j in judges] == ["passed"] * 2 + ["failed"] * 3
    assert [figures[f"intake/{j}/outcome"]["step"] for j in judges] == [4] * 5
    *changed, laya = (figures[f"steadiness/{j}/changed"] for j in judges)
    assert [(one["value"], one["n"]) for one in changed] == [(2, 25), (1, 25), (2, 24), (2, 50)]
    assert (laya["value"], laya["deterministic"], figures["intake/Laya/cut"]["value"]) == (None, True, 5)
    assert [name for name, one in figures.items() if not one["exploratory"]] == []
    assert "J-C failed: a person must decide" in page_of(root, "vol003")
    assert glance(workspace, "vol003", "J-C")[3:6] == ["failed", "2 of 24 changed", "needs a decision"]
    assert "exploratory" in stamp("seat", "give", "J-A", "--volume", "vol003", *SIGNED_OFF, status=2).err
    stamp("seat", "keep", "J-C", "--volume", "vol003", *SIGNED_OFF)


def test_a_live_candidate_goes_from_a_new_file_to_a_seat_and_its_review(root, workspace, server, stamp):
    listing = {"id": "test/new", "name": "Tests: New", "context_length": 32000, "is_open_weight": False}
    server.pages["/api/v1/model/test/new"] = {"data": listing | {"pricing": {"prompt": "1e-6", "completion": "4e-6"}}}
    stamp("judge", "draft", "new", "test/new", "--base-url", server.base_url("openrouter-chat"))
    judge_file(root, "old", kind="rules", model=None, tail='[[rule]]\npattern = "WRONG"\nverdict = "FAIL"')
    trial = {"top": "cap_usd = 5", "intake": "steadiness_draws = 4\nmax_changed_share = 0\nresamples = 1000"}
    live_volume(root, "trial", seated=["old"], candidates=["new"], **trial)
    assert "does not give licence, published, data_terms" in stamp("check", "trial").out

    file = root / "resources/judges/new.toml"
    terms = '\n[data_terms]\nstatus = "unknown"\nchecked = 2026-10-02\n'
    file.write_text(f'licence = "unknown"\npublished = ["Nothing."]\n{file.read_text()}{terms}')
    stamp("seal", "trial", *WHO)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENROUTER_API_KEY", "made-up")
        stamp("run", "trial")
        assert calls_by_judge(server) == {"new": 20 + 4 * 4}
        outcome = figures_of(root, "trial")["intake/new/outcome"]
        assert (outcome["value"], outcome["exploratory"]) == ("passed", False)
        steps = ["complete", "fits", "verdict only", "passed", "not measured", "eligible", "here"]
        assert glance(workspace, "trial", "new") == steps
        for table in ("shadow_scores", "trial"):
            marks = stamp("sql", f"select entry ->> 'exploratory' from {table} where figure_id = 'intake/new/outcome'")
            assert "false" in marks.out and "true" not in marks.out
        stamp("seat", "give", "new", "--volume", "trial", *SIGNED_OFF)

        fresh = {"at": now(), "draw": lambda i: {"question": "How?"}}
        live_volume(root, "review", seated=["old", "new"], candidates=[], **trial | fresh)
        stamp("seal", "review", *WHO)
        stamp("run", "review")
    assert f"Its review is due on {quarter_end(today())}" in page_of(root, "review")
    assert "new passed its review" in stamp("seat", "review", "new", "--volume", "review", *SIGNED_OFF).out
    given, reviewed = read_seats(workspace)
    assert (given.by, given.why, given.model, given.answered_as) == ("tester", "A test.", "test/new", ("test/new",))
    assert (reviewed.review_due - given.review_due).days in (90, 91, 92)


def test_nothing_is_paid_for_after_the_step_that_ends_a_trial(root, workspace, server, stamp):
    turns = defaultdict(itertools.count)

    def script(call):
        right = default_script(call)
        if call.body["model"] == "test/fickle":
            return ({"PASS", "FAIL"} - {right}).pop() if next(turns[call.text]) % 2 else right
        return "PASS" if call.body["model"] == "test/blind" else right

    server.script = script
    ends = {"silent": 1, "narrow": 2, "blind": 4, "fickle": 5}
    for judge, keys in zip(ends, [{"licence": None}, {"context_tokens": 50}, {}, {}], strict=True):
        judge_file(root, judge, server, **keys)
    intake = "steadiness_draws = 3\nmax_changed_share = 0.1\nresamples = 1000\n[attack]\nfailed_by = 'ref'\nsample = 3"
    live_volume(root, candidates=list(ends), top="cap_usd = 5", intake=intake)
    stamp("seal", "v", *WHO)
    stamp("run", "v")
    assert calls_by_judge(server) == {"blind": 20, "fickle": 20 + 3 * 4}
    figures, page = figures_of(root, "v"), page_of(root, "v")
    assert figures["steadiness/fickle/changed"]["value"] == 3
    for judge, step in ends.items():
        outcome = figures[f"intake/{judge}/outcome"]
        assert (outcome["value"], outcome["step"]) == ("failed", step)
        assert f"{judge}: the seven steps" in page
        assert glance(workspace, "v", judge)[step - 1] == "failed"
    assert glance(workspace, "v", "narrow")[2:6] == ["not reached"] * 3 + ["no seat"]
    assert [(entry.judge, entry.action) for entry in read_seats(workspace)] == [(j, "failed_trial") for j in ends]


@needs_shared
def test_bem_has_its_known_brier_score_and_a_plot(root, stamp):
    plan = '[judges]\ncandidates = ["bem"]\n[intake]\nreference = "gold"\nresamples = 1000\n'
    folder = write_volume(root, "nq301", plan=plan)
    for table in (SHARED / "nq301").glob("*.csv"):
        shutil.copyfile(table, folder / table.name)
    stamp("run", "nq301")
    figures, page = figures_of(root, "nq301"), page_of(root, "nq301")
    assert [round(figures[f"intake/bem/{name}"]["value"], 4) for name in ("brier", "brier_base_rate")] == [
        0.1624,
        0.2477,
    ]
    assert "0.1624 against the base rate's 0.2477" in page
    assert re.search(r"<svg(?:(?!</svg>).)*bem's probabilities against", page, re.DOTALL)
