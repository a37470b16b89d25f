"""Builders and drivers that many tests share."""

import csv
import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import httpx
import pandas as pd
import pytest
from filelock import FileLock

from stamp_dagster.pipeline import study_model
from stamp_dagster.studies.intake.evidence import Evidence
from stamp_dagster.studies.intake.shadow import shadow_figures

WholeStudy = study_model()
WholePlan = WholeStudy.plan_model()

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared" / "data"
STAMP = [sys.executable, "-m", "stamp_dagster"]
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the reference data in ../shared/data is absent")
WORDS = {"F": "FAIL", "P": "PASS", "U": "UNSURE", "-": None}


def write_csv(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def write_volume(root, name, *, plan=None, **tables):
    """Each table is CSV text or a list of rows."""
    folder = root / "assets" / name
    folder.mkdir(parents=True, exist_ok=True)
    for table, rows in tables.items():
        if isinstance(rows, str):
            (folder / f"{table}.csv").write_bytes(rows.encode())
        else:
            write_csv(folder / f"{table}.csv", rows)
    if plan is not None:
        (folder / "volume.toml").write_text(plan, encoding="utf-8")
    return folder


def small_volume(root, name, judge="sharp", plan=None):
    """Twenty draws, each its own item, and one judge that misses one of the eight FAILs."""
    ids = [f"d{i:02}" for i in range(20)]
    return write_volume(
        root,
        name,
        plan=plan,
        draws=[{"draw_id": d, "item_id": d} for d in ids],
        labels=[{"draw_id": d, "labeller": "ref", "verdict": WORDS["PF"[i < 8]]} for i, d in enumerate(ids)],
        gradings=[{"draw_id": d, "judge": judge, "verdict": WORDS["PF"[i < 7]]} for i, d in enumerate(ids)],
    )


def run_stamp(root, *arguments, status=0, **options):
    """Run the command in a process of its own."""
    done = subprocess.run([*STAMP, *map(str, arguments)], cwd=root, capture_output=True, text=True, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def made_once(tmp_path_factory, name, make):
    """A folder that ``make`` fills once for all of pytest's workers."""
    own = tmp_path_factory.getbasetemp()
    folder = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / name
    made = folder.with_name(f"{name}.made")
    with FileLock(folder.with_name(f"{name}.lock")):
        if not made.exists():
            make(folder)
            made.touch()
    return folder


def figures_of(root, volume):
    return json.loads((root / "reports" / volume / "figures.json").read_text())["figures"]


def shadow(labels, judges, *, items=None, seated=(), chances=None, **intake):
    """Step four on strings with a letter per draw: F, P, U or - (blank). Lower case is cut, a space is no row."""
    ids = [f"d{i}" for i in range(len(labels))]
    draws = pd.DataFrame({"draw_id": ids, "item_id": list(items or ids)})
    people = pd.DataFrame({"draw_id": ids, "labeller": "ref", "verdict": [WORDS[one] for one in labels]})
    people["selection_probability"] = chances or float("nan")
    rows = [
        (draw, judge, 0, WORDS[one.upper()], "blank" if one == "-" else None, one.islower())
        for judge, verdicts in judges.items()
        for draw, one in zip(ids, verdicts, strict=True)
        if one != " "
    ]
    gradings = pd.DataFrame(rows, columns=["draw_id", "judge", "repeat", "verdict", "cause", "truncated"])
    study = WholeStudy(
        volume="v",
        plan=WholePlan(intake={"resamples": 2000, **intake}),
        seated=tuple(seated),
        candidates=tuple(name for name in judges if name not in seated),
        reference="ref",
        sources={},
    )
    return shadow_figures(study, Evidence(draws, people.dropna(subset="verdict"), gradings))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_for(condition, what, seconds=900, pause=0.3):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(pause)
    return result


def answers(url):
    try:
        return httpx.get(url, trust_env=False).is_success
    except httpx.TransportError:
        return False


@contextmanager
def server_process(command, cwd, health="/server_info", env=None):
    """Run a server that takes ``--port``. Once it answers, yield its ``url``, its ``process`` and its ``log``."""
    port = free_port()
    log = Path(cwd) / f"server-{port}.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            [*command, "--port", str(port)],
            cwd=cwd,
            env=os.environ | (env or {}),
            stdout=output,
            stderr=output,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
    url = f"http://127.0.0.1:{port}"
    try:
        wait_for(lambda: process.poll() is not None or answers(url + health), "the server")
        assert process.poll() is None, log.read_text()
        yield SimpleNamespace(url=url, process=process, log=log)
    finally:
        process.terminate()
        try:
            process.wait(60)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)


@contextmanager
def serving(command, cwd, **options):
    with server_process(command, cwd, **options) as server:
        yield server.url


def graphql(url, query, **variables):
    body = {"query": query, "variables": variables}
    reply = httpx.post(f"{url}/graphql", json=body, trust_env=False, timeout=60).json()
    assert "errors" not in reply, reply
    return reply["data"]


def judge_file(root, name, server=None, kind="openai-chat", *, terms="unknown", price=(1.0, 4.0), tail="", **keys):
    """Write a file with no gaps, for a judge on the stand-in. A key given as None is left out."""
    values = {
        "kind": kind,
        "model": f"test/{name}",
        "base_url": server and server.base_url(kind),
        "max_tokens": 100,
        "backoff_seconds": 0.01,
        "maker": "The tests",
        "weights_published": False,
        "licence": "unknown",
        "context_tokens": 32000,
        "published": ["Nothing."],
    } | keys
    lines = ["filed = 2026-10-02", *(f"{key} = {json.dumps(v)}" for key, v in values.items() if v is not None)]
    if price:
        lines += ["[price]", f"input = {price[0]}", f"output = {price[1]}"]
    if terms:
        lines += [
            "[data_terms]",
            f'status = "{terms}"',
            "checked = 2026-10-02",
            'quote = "Made up."',
            'source = "none"',
        ]
    path = root / "resources" / "judges" / f"{name}.toml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join([*lines, tail]))
    return path


def model_file(root, name, *more, **keys):
    """As ``judge_file``, for a model that answers."""
    path = root / "resources" / "models" / f"{name}.toml"
    path.parent.mkdir(parents=True, exist_ok=True)
    return judge_file(root, f"{name}.draft", *more, **{"model": f"test/{name}"} | keys).replace(path)


def bank_volume(root, name="v", *, n=6, models=("a", "b"), top="exploratory = true\ncap_usd = 5", more="", row=None):
    """Its questions are numbered, and ``j`` is its seated judge."""
    plan = (
        f'{top}\ncriterion = "It is right."\n[judges]\nseated = ["j"]\n[intake]\nsteadiness_draws = 0\n'
        f"resamples = 1000\n[collect]\nmodels = {json.dumps(list(models))}\n{more}\n"
    )
    rows = [{"item_id": f"q{i}", "question": f"Question <{i}>?", **(row(i) if row else {})} for i in range(n)]
    return write_volume(root, name, plan=plan, bank=rows)


def live_volume(
    root,
    name="v",
    *,
    n=20,
    seated=(),
    candidates=("j",),
    top="exploratory = true\ncap_usd = 5",
    intake="steadiness_draws = 0",
    at="",
    draw=lambda i: {},
):
    """Every third answer holds WRONG, which the stand-in fails and so does the labeller."""
    ids = [f"{name}-{i:05}" for i in range(n)]
    texts = [f"Answer <{i}> is {'fine' if i % 3 else 'WRONG'}." for i in range(n)]
    roster = f"seated = {json.dumps(list(seated))}\ncandidates = {json.dumps(list(candidates))}"
    return write_volume(
        root,
        name,
        plan=f'{top}\ncriterion = "It is right."\n[judges]\n{roster}\n[intake]\n{intake}\n',
        draws=[
            {"draw_id": d, "item_id": d, "question": "Why?", "answer": texts[i], **draw(i)} for i, d in enumerate(ids)
        ],
        labels=[
            {"draw_id": d, "labeller": "ref", "verdict": "PASS" if i % 3 else "FAIL", "at": at}
            for i, d in enumerate(ids)
        ],
    )


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
