"""A volume with text to label. Its answers are model-written, and say which label they deserve."""

import csv
import re
import subprocess
import threading
from contextlib import contextmanager
from itertools import takewhile

from werkzeug.serving import make_server

from stamp_dagster.pipeline import read_volume
from stamp_dagster.studies.labelling.page.address import Address
from stamp_dagster.studies.labelling.page.app import make_app
from stamp_dagster.studies.labelling.page.live import LiveSession
from stamp_dagster.studies.labelling.page.server import share
from stamp_dagster.studies.labelling.session import Session
from tests.support import STAMP, write_csv, write_volume

TELLS = ("secret-model", "draw-id", "item-id", "strict-judge", "stratum-x", "selection_", "chance")
"""What a labeller must never be sent."""


def rows(n=40, **changes):
    return [
        {
            "draw_id": f"secret-model/draw-id-{i:02}",
            "item_id": f"item-id-{i // 2}",
            "model": "secret-model",
            "category": "stratum-x",
            "held_out": "",
            "messages": "",
            "question": f"Question {i // 2}?",
            "answer": f"{'Wrong' if i % 4 == 0 else 'Right'} answer {i}.",
        }
        | changes.get(f"d{i}", {})
        for i in range(n)
    ]


def text_volume(root, draws=None, plan="", **tables):
    """The judge fails the ten wrong answers among the first forty."""
    draws = draws or rows()
    gradings = [
        {"draw_id": row["draw_id"], "judge": "strict-judge", "verdict": "PASS" if i % 4 else "FAIL"}
        for i, row in enumerate(draws)
    ]
    plan = f'criterion = "It is right."\n{plan}\n[judges]\nseated = ["strict-judge"]\n'
    return write_volume(root, "v", plan=plan, draws=draws, gradings=gradings, **tables)


def deserved(answer):
    return "FAIL" if "Wrong" in answer else "PASS"


def session_of(workspace, name):
    session = Session(workspace, read_volume(workspace, "v", to_label=True), name)
    session.begin()
    return session


def label(workspace, name, most=None, verdict=deserved):
    session = session_of(workspace, name)
    todo = [draw for batch in session.batches() for draw in batch.left][:most]
    for draw in todo:
        session.label(draw, verdict(session.card(draw).answer))
    return todo


def labels_of(workspace, name):
    labels = read_volume(workspace, "v").labels
    return labels[labels["labeller"] == name].set_index("draw_id")


def verdicts(workspace):
    return [event.verdict for event in session_of(workspace, "ann").labels().values()]


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def filled(path):
    return [row | {"verdict": deserved(row["answer"])} for row in read(path)]


def correct(stamp, sheet, **verdicts):
    """Send a labeller's sheet back with these verdicts, by the answer's number: ``d4="PASS"``."""
    back = [row | {"verdict": verdicts.get(f"d{row['answer'].split()[-1][:-1]}", "")} for row in read(sheet)]
    write_csv(sheet.with_name("corrected.csv"), back)
    return stamp("label", "import", "v", "corrected.csv", "--correct").out


def notes(stamp):
    return stamp("label", "status", "v", "--notes").out


def app_of(workspace, port=80):
    return make_app(LiveSession(workspace, "v", "ann", read_volume), Address("127.0.0.1", port))


def shared(workspace, address, *names, held_out=False):
    """The gate, and each labeller's link."""
    return share([LiveSession(workspace, "v", name, read_volume, held_out) for name in names], address)


def form(html):
    return dict(reversed(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', html)))


def press(page, key):
    """On a page whose clock the test has taken, after time enough to read it."""
    page.clock.run_for(1000)
    with page.expect_navigation() as navigation:
        page.keyboard.press(key)
    return navigation.value


@contextmanager
def serving_command(root, *options, within=(), stderr=None):
    """What ``stamp label serve`` prints as it starts. It ends by ``kill -9``, so it can save nothing on its way out."""
    command = [*within, *STAMP, "label", "serve", "v", *map(str, options)]
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, stderr=stderr, text=True) as process:
        try:
            yield "".join(takewhile(lambda line: not line.startswith("Ctrl-C"), process.stdout))
        finally:
            process.kill()


def links_in(printed):
    return re.findall(r"https?://\S+", printed)


@contextmanager
def served(root, name, port=0):
    with serving_command(root, "--by", name, "--port", port) as printed:
        yield links_in(printed)[0]


@contextmanager
def served_here(workspace, port, app=None):
    """Ann's page, or this app, on a thread of this process."""
    server = make_server("127.0.0.1", port, app or app_of(workspace, port), threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    try:
        yield f"http://127.0.0.1:{port}"
    finally:
        server.shutdown()
        server.server_close()
