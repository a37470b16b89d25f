import json
from dataclasses import replace

import pytest

from stamp_dagster.calls.caller import Caller
from stamp_dagster.pipeline import read_volume
from stamp_dagster.record.journal import reading as journal
from stamp_dagster.record.journal.ledger import Ledger
from stamp_dagster.studies.grading.fit import chosen_checkpoint, count_cuts, mark_cuts
from stamp_dagster.studies.grading.stages import grading_cells, steadiness_cells
from stamp_dagster.studies.intake.evidence import Evidence
from stamp_dagster.studies.intake.shadow import shadow_figures
from stamp_dagster.studies.intake.steadiness import changed_verdicts
from stamp_dagster.studies.intake.step_two import fit_figures, may_be_graded
from tests.ollama import MODEL, WINDOW
from tests.support import judge_file, live_volume


@pytest.fixture
def counted(root, workspace):
    with Ledger(workspace.record) as ledger:

        def count(answers, **plan):
            live_volume(root, n=len(answers), draw=lambda i: {"answer": answers[i]}, **plan)
            volume = read_volume(workspace, "v")
            caller = Caller(workspace, ledger, volume.study, "j", volume.study.judges["j"])
            fit = count_cuts(volume.study, caller, volume.draws, volume.labels)
            return volume, replace(caller, file=chosen_checkpoint(volume.study, "j", fit)), fit

        yield count


ANSWERS = ["Short.", "word " * 200, "word " * 2000, "word " * 20000]
"""About 2, 250, 2,500 and 25,000 tokens, by the estimate."""


def test_the_checkpoint_that_cuts_fewest_is_the_one_called(root, server, counted):
    tail = """
    [[checkpoint]]
    name = "shortened"
    context_tokens = 8000
    shorten_to_chars = 500
    [[checkpoint]]
    model = "test/long"
    context_tokens = 8000
    [[checkpoint]]
    model = "test/no-better"
    context_tokens = 9000
    """
    judge_file(root, "j", server, context_tokens=1500, tail=tail)
    volume, caller, fit = counted(ANSWERS)
    figures = fit_figures(fit)
    assert figures["cut_by_model"]["by_way"] == {"test/j": 2, "shortened": 0, "test/long": 1, "test/no-better": 1}
    assert [figures[name]["by_way"]["shortened"] for name in ("cut_by_us", "needless")] == [3, 2]
    assert (figures["exact"].value, figures["exact"]["way"], server.calls) == (0, "test/long", [])
    attempts = mark_cuts(caller.ask("gradings", grading_cells(volume.study, volume.draws, volume.labels)), fit)
    assert {call.body["model"] for call in server.calls} == {"test/long"}
    assert attempts["truncated"].tolist() == [False, False, False, True]


@pytest.mark.parametrize(
    ("long", "plan", "goes"),
    [
        ({0}, {}, True),
        ({0, 3}, {}, False),
        ({1, 2}, {}, True),
        ({1, 2, 4}, {}, False),
        ({0, 3}, {"seated": ["j"], "candidates": []}, True),
    ],
)
def test_cuts_on_over_a_tenth_of_either_pile_stop_a_candidate(root, server, counted, long, plan, goes):
    """Every third of the thirty draws is a FAIL."""
    judge_file(root, "j", server, context_tokens=1500)
    volume, _, fit = counted([ANSWERS[2 * (i in long)] for i in range(30)], **plan)
    assert may_be_graded(volume.study, "j", volume.draws, volume.labels, fit) is goes
    assert may_be_graded(volume.study, "j", volume.draws, volume.labels.head(0), fit)


@pytest.mark.parametrize(
    ("limit", "counts"), [({"shorten_to_chars": 100}, [1, 1, 0]), ({"context_tokens": 1500}, [0, 0, 1])]
)
def test_a_source_invented_past_the_limit_is_counted_first_and_scored_apart(root, server, counted, limit, counts):
    server.script = lambda call: "FAIL" if "WRONG" in call.text[:6000] else "PASS"  # It cuts, and does not say so.
    judge_file(root, "j", server, **limit)
    short = ["Fine." if i % 3 else "WRONG." for i in range(1, 33)]
    volume, caller, fit = counted([ANSWERS[2] + "The source is WRONG.", *short])
    assert [fit_figures(fit)[name].value for name in ("cut_by_us", "needless", "cut_by_model")] == counts
    assert not server.calls
    study, tables = volume.study, (volume.draws, volume.labels)
    attempts = mark_cuts(caller.ask("gradings", grading_cells(study, *tables)), fit)
    figures = shadow_figures(study, Evidence.of(study, *tables, fit, attempts, attempts.head(0)))
    whole, cut = figures["intake/j/caught"], figures["intake/j/caught_on_cut"]
    assert (whole.value, whole.n, cut.value, cut.n) == (10, 10, 0, 1)


def test_each_repeat_is_a_fresh_call_and_a_rerun_makes_none(root, server, counted):
    server.script = lambda call: ("PASS", "FAIL")[len(server.calls) % 2]
    judge_file(root, "j", server)
    volume, caller, _ = counted(["Short."], intake="steadiness_draws = 1")
    tables = (volume.study, volume.draws, volume.labels)
    for _ in range(2):
        scored = caller.ask("gradings", grading_cells(*tables))
        changed = changed_verdicts(scored, caller.ask("steadiness", steadiness_cells(*tables)))
        assert (len(server.calls), changed.value, changed.n) == (5, 1, 1)


def test_the_count_is_a_real_servers_own(root, ollama, counted):
    local = {"model": MODEL, "base_url": ollama, "own_hardware": True, "timeout_seconds": 600, "max_tokens": 4}
    judge_file(root, "j", kind="ollama", price=None, terms=None, context_tokens=WINDOW, concurrency=1, **local)
    filler, decisive = "The town is by the river. ", "The source is invented."
    volume, caller, fit = counted([decisive, filler * 5 + decisive, filler * 150 + decisive])
    assert fit["exact"].all()
    assert fit["cut_by_model"].tolist() == [False, False, True]
    attempts = mark_cuts(caller.ask("gradings", grading_cells(volume.study, volume.draws, volume.labels)), fit)
    replies = journal.results(caller.ledger, caller.account)
    *whole, refused = (json.loads(replies[key].body) for key in attempts["call_key"])
    assert fit["tokens"].tolist()[:2] == [reply["prompt_eval_count"] for reply in whole]
    assert "context length" in str(refused)
    assert attempts["truncated"].tolist() == [False, False, True]
