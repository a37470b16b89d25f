import json
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import httpx
import pytest

from tests.studies.labelling.builders import (
    TELLS,
    app_of,
    deserved,
    form,
    label,
    labels_of,
    rows,
    served,
    served_here,
    text_volume,
)
from tests.support import figures_of, free_port

HOSTILE = '</div><script>document.title = "ran"</script><img src=x onerror="document.title = `ran`"> {{ 7 * 7 }}'
TURNS = [{"role": role, "content": f"Turn {n} <b>"} for n, role in enumerate(["system", "user", "assistant", "user"])]


def test_a_round_is_labelled_by_keyboard_and_survives_a_kill(stamp, root, workspace, page):
    text_volume(root, [row | {"answer": row["answer"] + HOSTILE, "messages": json.dumps(TURNS)} for row in rows()])
    stamp("label", "draw", "v", "--size", 14)
    port, seen = free_port(), []
    page.clock.install()
    page.clock.pause_at(datetime.now(UTC) + timedelta(hours=1))
    page.on("response", lambda reply: seen.append(f"{reply.url} {reply.headers} {reply.request.post_data}"))

    def press(key):
        page.clock.run_for(1000)
        with page.expect_navigation() as navigation:
            page.keyboard.press(key)
        seen.append(navigation.value.text())

    def label_next():
        answer = page.inner_text("#answer")
        assert answer.endswith(HOSTILE)
        assert page.title() == "Labelling"
        press(deserved(answer)[0].lower())

    with served(root, "ann", port) as url:
        seen.append(page.goto(url).text())
        assert all(text in page.inner_text("main") for text in ["It is right.", *(t["content"] for t in TURNS)])
        first = page.inner_text("#answer")
        page.keyboard.type("npuzzling, fuzzy")
        page.keyboard.press("Escape")
        press("u")
        assert page.inner_text("#answer") != first
        page.keyboard.press("f")  # Too soon, as the undo is. That needs no reading, so it is taken.
        assert "too soon, and was ignored" in page.inner_text("[role=status]")
        with page.expect_navigation():
            page.keyboard.press("z")
        assert (page.inner_text("#answer"), page.input_value("textarea")) == (first, "puzzling, fuzzy")
        for _ in range(6):
            label_next()
        seventh = page.inner_text("#answer")
    with served(root, "ann", port):
        press("p")
        assert page.inner_text("h1") == "Not saved"
        press("Enter")
        assert (page.inner_text("#progress"), page.inner_text("#answer")) == ("6 of 14 labelled", seventh)
        for _ in range(8):
            label_next()
        assert page.is_visible("#finished")
        seen += [httpx.get(f"{url}/static/page.{kind}", trust_env=False).text for kind in ("js", "css")]

    assert not page.refused
    assert not [tell for tell in TELLS if tell in "".join(seen)]
    assert "puzzling, fuzzy" in stamp("label", "status", "v", "--notes").out
    made = labels_of(workspace, "ann")["verdict"]
    assert made.to_dict() == {row["draw_id"]: deserved(row["answer"]) for row in rows() if row["draw_id"] in made}
    assert len(made) == 14


def test_a_finished_round_is_scored_with_its_weights(stamp, root, workspace):
    text_volume(root)
    stamp("label", "draw", "v", "--size", 14)
    label(workspace, "ann")
    said, figures = stamp("run", "v").out, figures_of(root, "v")
    assert "Without weights" in said
    assert (figures["labels/labelled"]["value"], figures["intake/strict-judge/balanced_accuracy"]["value"]) == (14, 1)
    assert figures["pass_rate/labels/secret-model"]["value"] == pytest.approx(30 / 40)
    assert "Each model&#39;s pass rate" in (root / "reports/v/index.html").read_text()


def test_pages_for_failed_and_passed_draws_differ_only_in_their_text(stamp, root, workspace):
    text_volume(root)
    stamp("label", "draw", "v", "--size", 8)
    shapes, verdicts = set(), set()
    with served_here(workspace, free_port()) as url, httpx.Client(trust_env=False, follow_redirects=True) as client:
        html = client.get(url).text
        for _ in range(7):
            html = client.post(f"{url}/label", data=form(html) | {"verdict": "PASS"}).text
            verdicts.add(deserved(html))
            shapes.add(re.sub(r'hidden" name="\w+" value="[^"]*"|Right|Wrong|\d+', "", html))
    assert (len(verdicts), len(shapes)) == (2, 1)


def test_other_origins_foreign_hosts_and_bad_forms_are_refused_and_record_nothing(stamp, root):
    text_volume(root)
    stamp("label", "draw", "v", "--size", 4)
    with served(root, "ann") as url, httpx.Client(base_url=url, trust_env=False) as client:
        shown = client.get("/")
        good = form(shown.text) | {"verdict": "PASS"}
        assert "default-src 'none'" in shown.headers["Content-Security-Policy"]
        for headers in (
            {"Host": "other.example"},
            {"Host": f"other.example:{url.rpartition(':')[2]}"},
            {"Origin": "http://other.example"},
            {"Origin": "http://127.0.0.1:1"},
            {"Origin": "null"},
            {"Sec-Fetch-Site": "same-site"},
            {"X-Forwarded-For": "192.0.2.1"},
        ):
            for reply in (client.get("/", headers=headers), client.post("/label", data=good, headers=headers)):
                assert (reply.status_code, "Question" in reply.text) == (403, False)
        for bad in ({"csrf_token": ""}, {"verdict": "MAYBE"}, {"draw": "secret-model/draw-id-00"}):
            assert client.post("/label", data=good | bad).status_code == 400
        assert not (root / "record/labels/v/labels.jsonl").exists()
        assert client.post("/label", data=good, headers={"Origin": url}).status_code == 303
        client.post("/label", data=good | {"verdict": "FAIL"})
    assert json.loads((root / "record/labels/v/labels.jsonl").read_text())["verdict"] == "PASS"


def test_two_labellers_work_at_once_in_one_browser(stamp, root, workspace):
    text_volume(root, plan='[intake]\nreference = "ann"')
    stamp("label", "draw", "v", "--size", 30)

    def work(url, verdict):
        html = client.get(url).text
        while "Finished" not in html:
            html = client.post(f"{url}/label", data=form(html) | {"verdict": verdict}).raise_for_status().text

    client = httpx.Client(trust_env=False, follow_redirects=True)
    with served(root, "ann") as one, served(root, "bo") as other, client, ThreadPoolExecutor() as pool:
        list(pool.map(work, [one, other], ["PASS", "FAIL"]))
    assert labels_of(workspace, "ann")["verdict"].tolist() == ["PASS"] * 30
    assert labels_of(workspace, "bo")["verdict"].tolist() == ["FAIL"] * 30


def test_a_running_page_follows_new_rounds_and_edits_and_keeps_the_note_on_an_edited_draw(stamp, root, workspace):
    text_volume(root)
    stamp("label", "draw", "v", "--size", 2)
    label(workspace, "ann")
    client = app_of(workspace).test_client()
    assert ("Finished" in client.get("/").text, client.get("/left").json) == (True, {"left": 0})
    stamp("label", "draw", "v", "--size", 3)
    old = client.get("/").text
    assert ("Round 2" in old, client.get("/left").json) == (True, {"left": 3})
    text_volume(root, [row | {"answer": "Rewritten."} for row in rows()])
    refused = client.post("/label", data=form(old) | {"verdict": "PASS", "note": "typed with care"})
    assert (refused.status_code, "typed with care" in refused.text) == (400, True)
    assert ("Rewritten." in client.get("/").text, client.get("/left").json) == (True, {"left": 5})
