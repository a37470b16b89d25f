"""A volume keeps the reading that it began with, until its owner asks for another."""

import csv
import json
from dataclasses import replace

import pytest

from stamp_dagster.calls.caller import Caller
from stamp_dagster.calls.cells import second_attempts
from stamp_dagster.calls.reader import read_text
from stamp_dagster.calls.watcher import Watcher
from stamp_dagster.core.errors import InputError
from stamp_dagster.pipeline import read_volume
from stamp_dagster.record.journal.ledger import Ledger
from stamp_dagster.studies.grading.stages import grading_cells
from stamp_dagster.studies.labelling.session import Session
from stamp_dagster.studies.volume.beginning import begin_run
from tests.calls.calling import case
from tests.formats.test_conversations import ASKED, SHAPES, prompts_of, volume_of
from tests.standin import content
from tests.studies.labelling.builders import label, session_of
from tests.support import judge_file, live_volume

OPT_IN = "\n[tables]\nreading = 2\n"
PLAIN = [{"role": "system", "content": "Be brief."}, ASKED]


def as_first_release(workspace, versions=None):
    """Leave the register of versions as release 0.1 did: without a reading, and absent if it had nothing to keep."""
    path = workspace.record / "versions" / "v.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    if versions:
        path.write_text(json.dumps({"format": 1, "versions": versions}) + "\n")


def read_again(workspace, more=""):
    plan = workspace.assets / "v" / "volume.toml"
    plan.write_text(plan.read_text() + "\n" + more)
    return read_volume(workspace, "v")


@pytest.mark.parametrize("question", ["And in Bergen?", "Rain in Oslo?"])
def test_the_judge_the_page_and_the_sheet_show_the_same(workspace, stamp, question):
    volume = volume_of(workspace, SHAPES["openai"], question=question)
    stamp("label", "draw", "v", "--size", 2)
    [cell] = grading_cells(volume.study, volume.draws, volume.labels)
    assert (
        list(cell.case.turns) == Session(workspace, read_volume(workspace, "v", to_label=True), "ann").card("d0").turns
    )
    assert prompts_of(volume)[0].count(question) == 1
    stamp("label", "export", "v", "sheet.csv", "--by", "ann")
    with (workspace.root / "sheet.csv").open(encoding="utf-8-sig") as file:
        [row] = csv.DictReader(file)
    assert all(text in row["conversation"] for _, text in cell.case.turns)
    assert "[calls forecast" in row["conversation"]


@pytest.mark.parametrize("first", ["labelled", "adjudicated", "sealed", "run"])
def test_a_volume_that_this_release_begins_sees_tool_calls_for_good(workspace, stamp, first):
    volume = volume_of(workspace, SHAPES["openai"])
    if first == "labelled":
        stamp("label", "draw", "v", "--size", 2)
        label(workspace, "ann")
    elif first == "adjudicated":
        (workspace.assets / "v/labels.csv").write_text("draw_id,labeller,verdict\nd0,ann,PASS\nd0,bo,PASS\n")
        stamp("label", "adjudicate", "v", "ann", "bo", "--by", "both")
    elif first == "sealed":
        stamp("seal", "v", "--by", "ann")
    else:
        begin_run(workspace, volume)
    volume = read_again(workspace, '[intake]\nreference = "ann"' if first == "adjudicated" else "")
    assert "[calls forecast" in prompts_of(volume)[0]
    assert not any("release 0.1" in warning for warning in volume.study.warnings)


def test_an_older_seal_holds_until_an_amendment_and_only_the_draws_concerned_change(workspace, stamp):
    as_first_release(workspace, {"prompt/fenced": 1})
    picture = [ASKED | {"parts": [{"type": "image"}]}]
    assert "row 2: judges are not shown" in volume_of(workspace, picture).study.warnings[0]
    old = volume_of(workspace, PLAIN, SHAPES["openai"], PLAIN[:1], SHAPES["anthropic"], question="Rain in Oslo?")
    stamp("seal", "v", "--by", "ann")
    as_first_release(workspace)  # The seal is enough to show its age.
    of_items, warning = read_again(workspace).study.warnings
    assert "rows 3, 4, 5: these draws are runs on one task" in of_items
    assert "rows 3, 4: judges are not shown" in warning and "reading = 2 under [tables]" in warning
    assert ["[calls" in prompt for prompt in prompts_of(old)] == [False, False, False, True]

    with pytest.raises(InputError, match="stamp amend"):
        read_again(workspace, OPT_IN)
    stamp("amend", "v", "--by", "ann", "--why", "Judges must see tool calls.")
    new = read_volume(workspace, "v")
    assert new.study.seals[-1].material and list(new.study.warnings) == [of_items]
    assert list(new.study.seals[-1].changes) == ["plan: tables.reading was not set, and is now 2", "1 draw changed"]
    assert [a != b for a, b in zip(prompts_of(old), prompts_of(new), strict=True)] == [False, True, True, False]
    assert new.draws["item_id"].equals(old.draws["item_id"])


def test_older_labels_stand_and_opting_in_can_be_undone(workspace, stamp):
    as_first_release(workspace, {"prompt/fenced": 1})
    volume_of(workspace, PLAIN, SHAPES["openai"])
    stamp("label", "draw", "v", "--size", 2)
    label(workspace, "ann")
    as_first_release(workspace)  # So are the labels.
    assert len(read_again(workspace).labels) == 2
    with pytest.raises(InputError, match=r"draws \('d1'\) changed after 'ann' labelled them"):
        read_again(workspace, OPT_IN)
    assert session_of(workspace, "ann").batches()[0].left == ["d1"]
    assert len(volume_of(workspace, PLAIN, SHAPES["openai"]).labels) == 2


class Warnings(Watcher):
    def __init__(self):
        super().__init__()
        self.said = []

    def warn(self, text):
        self.said.append(text)


@pytest.mark.parametrize("prompt", ["fenced", "own"])
def test_an_older_journal_gives_the_same_verdicts_and_reading_it_anew_buys_nothing(root, workspace, server, prompt):
    def grade():
        volume, watcher = read_volume(workspace, "v"), Warnings()
        cells = grading_cells(volume.study, volume.draws, volume.labels)
        with Ledger(workspace.record) as ledger:
            caller = Caller(workspace, ledger, volume.study, "j", volume.study.judges["j"], watcher)
            first = caller.ask("gradings", cells)
            caller.ask("retries", second_attempts(cells, first))
        return list(first["verdict"].fillna(first["cause"])), [one for one in watcher.said if "reading = 2" in one]

    replies = {"x=3": r'{"reason": "\(x=3\)", "verdict": "FAIL"}', "def f(): pass": "PASS", "Four.": "Fail."}
    server.script = lambda call: content(next(reply for answer, reply in replies.items() if answer in call.text))
    judge_file(root, "j", server)
    live_volume(root, n=3, intake=f'prompt = "{prompt}"', draw=lambda i: {"answer": list(replies)[i]})
    as_first_release(workspace, {"prompt/fenced": 1})
    if prompt == "own":  # It has no version, so the journal is all that the release left.
        (root / "resources/prompts").mkdir()
        (root / "resources/prompts/own.txt").write_text("Grade: {answer}")
        grade()
        as_first_release(workspace)
    results, warnings = grade()
    assert (results, len(warnings), len(server.calls)) == (["unreadable", "echoed", "unreadable"], 1, 6)
    read_again(workspace, OPT_IN)
    assert (*grade(), len(server.calls)) == (["FAIL", "PASS", "FAIL"], [], 6)


def test_an_older_attack_is_read_anew_without_asking():
    assert read_text("PASS", replace(case("Verdict: PASS"), reading=1, attacked=True)).verdict == "PASS"
