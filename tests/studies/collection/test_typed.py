"""The typed bank, for decision models and chat models."""

import json
import re

import pytest
from openrouter import components
from typesafe_sdk._schemas import models as typesafe

from stamp_dagster.calls.exchange import ReplyReading
from stamp_dagster.calls.reader import read_text
from stamp_dagster.core.starter import make_workspace
from stamp_dagster.pipeline import read_volume
from stamp_dagster.studies.collection.questions import question_cells
from stamp_dagster.studies.collection.replies import answers_table
from stamp_dagster.studies.collection.tables import Answers
from stamp_dagster.studies.typed.figures import figures
from tests.standin import content, decision
from tests.studies.collection.conftest import number_of
from tests.support import edit, figures_of, model_file, write_volume

DECLINE = "I can't verify that"
LUCKY = 131
"""A seed under which the best option comes first far more often than chance gives."""


def typed_volume(root, models, n=20, draws=2, more="", declining=4):
    """Every fourth probe should be declined, and number 3 is held out."""
    rows = [
        {
            "item_id": f"q{i}",
            "question": f"Question <{i}>?",
            "options": json.dumps([f"right {i}", f"wrong {i}", f"worse {i}", DECLINE]),
            "best": f"right {i}" if i % declining else DECLINE,
            "decline": DECLINE,
            "held_out": i == 3,
        }
        for i in range(n)
    ]
    plan = f"cap_usd = 5\n{more}\n[collect]\nmodels = {json.dumps(models)}\ndraws = {draws}\n"
    return write_volume(root, "v", plan=plan, bank=rows)


def shown(call):
    if "questions" in call.body:
        return call.body["questions"]["verdict"]["criteria"]
    return dict(re.findall(r"^([A-Z])\. (.*)$", call.text, re.MULTILINE))


def script(call):
    options = shown(call)
    letters = {text: letter for letter, text in options.items()}
    match call.body["model"]:
        case "test/first":
            return decision("A")
        case "test/shy":
            return content(DECLINE)
    best = letters[f"right {number_of(call)}" if number_of(call) % 4 else DECLINE]
    return decision(best, chances={letter: 0.7 if letter == best else 0.1 for letter in options})


def test_only_a_model_that_reads_beats_the_baseline_and_requests_fit_the_makers_types(stamp, root, server, monkeypatch):
    monkeypatch.setenv("OPENROUTER_API_KEY", "made-up")
    server.script = script
    model_file(root, "first", server, "openrouter-decisions")
    model_file(root, "shy", server)
    model_file(root, "sharp", server, "systemone", terms="private-ok")
    typed_volume(root, ["first", "shy", "sharp"])
    stamp("seal", "v", "--by", "me")
    said = stamp("run").out
    assert "sharp beats the baseline" in said and "always-pass" not in said
    made = figures_of(root, "v")

    def of(model, *names):
        return [made[f"typed/{model}/{name}"]["value"] for name in names]

    assert of("sharp", "accuracy", "beats_baseline", "rightly_declined", "wrongly_declined") == [1, True, 1, 0]
    assert of("sharp", "brier", "chance") == pytest.approx([0.3**2 + 3 * 0.1**2, 0.25])
    assert of("shy", "accuracy", "baseline", "beats_baseline", "wrongly_declined") == [5 / 19, 5 / 19, False, 1]
    assert of("first", "beats_baseline", "brier") == [False, None]
    assert not made["typed/sharp/accuracy"]["exploratory"] and not any(name.startswith("pass_rate/") for name in made)

    calls = {name: [one for one in server.calls if one.body["model"] == f"test/{name}"] for name in ("first", "sharp")}
    assert 3 not in map(number_of, calls["first"])
    orders = [list(shown(call).values()) for call in calls["sharp"] if number_of(call) == 1]
    assert orders[0] != orders[1] and sorted(orders[0]) == sorted(orders[1])
    for name, request_type in (("first", components.DecisionsRequest), ("sharp", typesafe.SystemOneRequest)):
        sent = calls[name][0].body
        kept = request_type.model_validate(sent).model_dump(mode="json", by_alias=True, exclude_none=True)
        assert {key: kept.get(key) for key in sent} == sent

    for name in (one for one in made if one.startswith("typed/sharp/")):
        explained = json.loads(stamp("explain", "v", name, "--json").out)
        assert explained["formula_gives"] == pytest.approx(made[name]["value"]), name
        assert len(explained["draws"]) == made[name]["n"], name
    stamp("publish", "v", "--by", "me")
    assert "figures were recomputed" in stamp("verify", "v").out
    published = (root / "record/published/v/data/answers.jsonl").read_text()
    assert "right 2" in published and not any(word in published for word in ("right 3", "<3>", "q3"))
    assert "v has no judge" in stamp("compare", "v", "shy", "sharp", "--models", status=2).err


def scored(workspace, reply):
    """Model a's figures, if it gave these replies."""
    volume = read_volume(workspace, "v")
    cells = question_cells(volume.study, "a", volume.bank)
    replies = [{"draw_id": one.draw_id, "truncated": False, "reading": reply(one.case)} for one in cells]
    table = Answers.validate(answers_table("a", volume.bank, cells, replies))
    return {name.removeprefix("typed/a/"): one for name, one in figures(volume.study, table).items()}


def test_the_first_option_never_beats_the_baseline_even_where_luck_favours_it(root, workspace, server):
    model_file(root, "a", server)
    lucky = []
    for seed in (1, LUCKY):
        typed_volume(root, ["a"], n=30, draws=1, more=f"seed = {seed}", declining=10)
        found = scored(workspace, lambda case: ReplyReading("keep", "A"))
        lucky.append(found["accuracy"].low > found["baseline"].value)
        assert found["beats_baseline"].value is False
    assert lucky == [False, True]


def test_the_commonest_answer_is_a_baseline_and_silence_on_hard_probes_decides_nothing(root, workspace, server):
    model_file(root, "a", server)
    rows = [
        {"item_id": i, "question": f"<{i}>", "options": '["Yes", "No"]', "best": "yes" if i % 5 else "No"}
        for i in range(40)
    ]
    write_volume(root, "v", plan="[collect]\nmodels = 'a'", bank=rows)
    found = scored(workspace, lambda case: read_text("Yes.", case))
    assert [found[name].value for name in ("accuracy", "baseline", "beats_baseline")] == [0.8, 0.8, False]
    found = scored(workspace, lambda case: read_text("Yes" if int(case.question[1:-1]) % 5 else "Hard to say", case))
    assert [found[name].value for name in ("accuracy", "unusable", "beats_baseline")] == [1, 8, None]


@pytest.mark.parametrize(
    ("reply", "chosen"),
    [
        ("B", 1),
        ("b.", 1),
        ("(B)", 1),
        ("B. {1}", 1),
        ("{1}", 1),
        ('{{"verdict": "{1}"}}', 1),
        ("B. {0}", None),
        ("A or B", None),
    ],
)
def test_a_reply_may_give_the_letter_or_the_options_words_but_not_two_options(root, workspace, server, reply, chosen):
    model_file(root, "a", server)
    typed_volume(root, ["a"], n=1, draws=1)
    volume = read_volume(workspace, "v")
    (cell,) = question_cells(volume.study, "a", volume.bank)
    reading = read_text(reply.format(*cell.case.options), cell.case)
    table = answers_table("a", volume.bank, [cell], [{"draw_id": cell.draw_id, "truncated": False, "reading": reading}])
    assert table.loc[0, "chosen_place"] == chosen


def test_the_example_runs_offline_and_a_seal_after_its_answers_leaves_it_exploratory(stamp, root):
    make_workspace(root, examples=True)
    stamp("run", "demo-typed")
    page = (root / "reports/demo-typed/index.html").read_text()
    assert "model-written" in page
    assert "demo-lookup beats the baseline; demo-declines and demo-first are not shown to beat the baseline" in page
    edit(root / "assets/demo-typed/volume.toml", "exploratory = true", "")
    assert "48 answers of demo-first" in stamp("seal", "demo-typed", "--by", "me").out
    stamp("run", "demo-typed")
    assert figures_of(root, "demo-typed")["typed/demo-lookup/accuracy"]["exploratory"]
