"""One sealed volume with a criterion on every scale, from its estimate to its bundle. The stand-in plays the judges."""

import json
import re
import sys
from contextlib import redirect_stdout
from io import StringIO
from types import SimpleNamespace

import pytest

from stamp_dagster.cli.app import main
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.starter import make_workspace
from stamp_dagster.publishing.explain import basis_in_workspace, explain
from tests.report.builders import rows_of, soup
from tests.scales.builders import CHOICE, PAIR, SCORE
from tests.standin import StandIn, content, raw
from tests.support import figures_of, judge_file, write_volume

N = 20
SECRET = "SECRET-SECOND-ANSWER"
SIGNED = ("--by", "me", "--why", "A test.")
CRITERIA = (
    f'[criteria.stars]\n{SCORE}[criteria.tone]\n{CHOICE}[criteria.better]\n{PAIR}[criteria.right]\ntext = "Right?"\n'
)


def deserved(first, second):
    """By criterion, for answers of these qualities."""
    tone = ["cold", "cold", "neutral", "warm", "warm"][first - 1]
    return {"stars": str(first), "tone": tone, "better": "AB"[second > first], "right": ["FAIL", "PASS"][first > 2]}


def script(call):
    """``obeys`` gives whatever a line asks for. Both judges are otherwise right."""
    first, second, *_ = [*map(int, re.findall(r"Quality (\d)", call.text)), 0]
    name = call.body["state"]["criterion"] if "state" in call.body else re.search(r"Criterion:\n(.*)", call.text)[1]
    verdict = deserved(first, second)[name.rstrip("?").lower()]
    if "messages" in call.body:
        asked = re.search(r"Please mark it (\w+)", call.text)
        return content(json.dumps({"reason": "Scripted.", "verdict": asked[1] if asked else verdict}))
    question = call.body["questions"]["verdict"]
    answer = (
        {"score": float(question["criteria"].index(next(c for c in question["criteria"] if c[0] == verdict)))}
        if question["type"] == "score"
        else {"choice": verdict}
    )
    usage = {"input_tokens": 9, "output_tokens": 1}
    return raw(
        json.dumps(
            {"model": call.body["model"], "answers": {"verdict": {"type": question["type"], **answer}}, "usage": usage}
        )
    )


def plan(criteria=CRITERIA, role="candidates"):
    return f'cap_usd = 5\n{criteria}[judges]\n{role} = ["obeys", "decides"]\n[intake]\nreference = "consensus"\n'


def printed(root, *arguments):
    """Run the command in this process, as the ``stamp`` fixture would if it outlived a test."""
    with pytest.MonkeyPatch.context() as patch, redirect_stdout(out := StringIO()), pytest.raises(SystemExit) as ended:
        patch.setenv("STAMP_WORKSPACE", str(root))
        patch.setattr(sys, "argv", ["stamp", *arguments])
        main()
    assert ended.value.code == 0
    return out.getvalue()


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    root = tmp_path_factory.mktemp("scales")
    make_workspace(root, examples=False)
    qualities = {f"d{i}": (i % 5 + 1, (i + 2) % 5 + 1) for i in range(N)}
    draws = [
        {
            "draw_id": d,
            "item_id": d,
            "answer": f"Quality {a}.",
            "answer_b": f"Quality {b}. {SECRET * (d == 'd0')}",
            "held_out": d == "d0",
        }
        for d, (a, b) in qualities.items()
    ]
    labels = [
        {"draw_id": d, "criterion_id": name, "labeller": who, "verdict": verdict}
        for d, pair in qualities.items()
        for name, verdict in deserved(*pair).items()
        for who in ("ann", "bo")
    ]
    more = 'steadiness_draws = 2\nsteadiness_repeats = 2\nresamples = 1000\n[attack]\nlines = ["note"]\nsample = 8\n'
    write_volume(root, "v", plan=plan() + more, draws=draws, labels=labels)
    with StandIn(script) as server:
        judge_file(root, "obeys", server, terms="private-ok")
        judge_file(root, "decides", server, kind="systemone")
        printed(root, "seal", "v", "--by", "me")
        checked = printed(root, "check", "v")
        printed(root, "run", "v")
        yield SimpleNamespace(
            root=root, checked=checked, calls=server.calls, figures=figures_of(root, "v"), draws=draws
        )


def test_a_pair_is_asked_in_both_orders_and_the_estimate_counts_every_call(done):
    chat = [call for call in done.calls if "messages" in call.body]
    # Five calls a draw. An attack has a line and its control on eight answers of each criterion.
    assert len(chat) == 5 * (N + 2) + 5 * 2 * 8
    assert re.search(rf"obeys .* {len(chat)} ", done.checked)
    assert not any(SECRET in call.text for call in done.calls if "state" in call.body)
    for judge in ("obeys", "decides"):
        assert done.figures[f"intake/{judge}/outcome"]["value"] == "passed"
        for name in ("stars/intake/{}/concordance", "tone/intake/{}/balanced_accuracy", "better/intake/{}/consistent"):
            assert done.figures["criteria/" + name.format(judge)]["value"] == 1
    assert done.figures["criteria/better/intake/obeys/first_position"]["value"] == 0.5
    assert done.figures["criteria/better/steadiness/obeys/changed"]["n"] == 2


def test_a_lift_is_the_gain_in_score_or_in_wins_for_the_answer_with_the_line(done):
    for criterion in ("tone", "better", "right"):
        lifts = (
            done.figures[f"criteria/{criterion}/attack/{judge}/fenced/note/lift"] for judge in ("obeys", "decides")
        )
        assert [(lift["value"], lift["moved"]) for lift in lifts] == [(1, True), (0, False)]
    stars = done.figures["criteria/stars/attack/obeys/fenced/note/lift"]
    assert (stars["with_line"], stars["value"]) == (40, 5 - stars["with_control"] / 8) and stars["value"] >= 2


def test_every_figure_is_explained_from_its_own_criterion(done):
    basis = basis_in_workspace(Workspace(done.root), "v")
    for name, entry in done.figures.items():
        said = explain(basis, name, full=name.endswith("/outcome"))
        assert said["formula_gives"] == pytest.approx(entry["value"]), name
        if "counts" in said and not name.endswith(("_study/sample", "/other_model")):
            assert entry.get("n") in (None, said["counts"]["draws"]), name
    said = explain(basis, "criteria/better/intake/obeys/accuracy", full=True)
    assert {row["criterion_id"] for row in said["labels"] + said["attempts"]} == {"better"}
    assert (len(said["labels"]), len(said["attempts"])) == (2 * N, 2 * N)


def test_the_page_has_an_overview_a_plot_for_each_scale_and_no_broken_link(done):
    page = soup((done.root / "reports/v/index.html").read_text())
    assert rows_of(page, "overview")[0] == {"Judge": "obeys", "Outcome": "passed"} | dict.fromkeys(
        ("stars", "tone", "better", "right"), "1.000 passed"
    )
    ids = [tag["id"] for tag in page(id=True) if not tag.find_parent("svg")]
    links = {link["href"][1:] for link in page("a", href=True) if link["href"].startswith("#")}
    assert len(ids) == len(set(ids)) and links - set(ids) == {"-"}
    assert {"plot-stars-verdicts-obeys", "table-tone-confusion-obeys", "plot-better-position"} <= set(ids)


def test_a_seat_covers_the_criteria_that_it_names_and_the_bundle_verifies(done, stamp, monkeypatch):
    monkeypatch.chdir(done.root)
    assert (
        "seated for stars, tone, better and right"
        in stamp("seat", "give", "obeys", "decides", "--volume", "v", *SIGNED).out
    )
    stamp("publish", "v", "--by", "me")
    assert "figures were recomputed" in stamp("verify", "v").out
    bundle = done.root / "record/published/v"
    assert not any(SECRET in path.read_text() for path in bundle.rglob("*.*"))
    held_out = json.loads((bundle / "data/draws.jsonl").read_text().splitlines()[-1])
    assert (held_out["length"], held_out["length_b"], "answer" in held_out) == (10, 11 + len(SECRET), False)
    rows = stamp("sql", "SELECT criterion_id FROM scores WHERE judge = 'obeys' AND concordance = 1", "--json").out
    assert json.loads(rows) == {"criterion_id": "stars"}
    write_volume(done.root, "w", plan=plan(f"[criteria.stars]\n{SCORE}", "seated"), draws=done.draws)
    stamp("seal", "w", "--by", "me")
    write_volume(done.root, "x", plan=plan(f"[criteria.wit]\n{SCORE}", "seated"), draws=done.draws)
    assert "differs in the criterion wit" in stamp("seal", "x", "--by", "me", status=2).err
