"""`stamp run`, Inspect AI and a bare httpx loop, against one stand-in with 200 ms replies and 64 calls at once."""

import asyncio
import os
import ssl
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx

from benchmarks.measure import STAMP, Cost, measure

AT_ONCE = 64
FILLER = "The committee met on Tuesday and agreed to revisit the matter in the spring. " * 13


def answer(number: int) -> str:
    return f"Answer {number}. {FILLER}"


async def bare_loop(url: str, answers: int) -> None:
    """The quickest plain loop known: clients of four connections that share one SSL context."""
    context = ssl.create_default_context()
    numbers = iter(range(answers))
    clients = [httpx.AsyncClient(verify=context, trust_env=False, timeout=60) for _ in range(AT_ONCE // 4)]

    async def worker(client: httpx.AsyncClient) -> None:
        for number in numbers:
            body = {"model": "judge", "messages": [{"role": "user", "content": answer(number)}]}
            (await client.post(f"{url}/v1/chat/completions", json=body)).raise_for_status().json()

    await asyncio.gather(*(worker(client) for client in clients for _ in range(4)))


def inspect_eval(url: str, answers: int) -> None:
    """One model call for each answer, which is all that grading an answer in hand takes."""
    from inspect_ai import Task, eval
    from inspect_ai.dataset import Sample
    from inspect_ai.scorer import includes

    os.environ.update(STANDIN_API_KEY="none", STANDIN_BASE_URL=f"{url}/v1")
    task = Task([Sample(answer(number), target="PASS") for number in range(answers)], scorer=includes())
    (log,) = eval(task, model="openai-api/standin/judge", max_connections=AT_ONCE, display="none", log_dir="logs")
    if not log.results or log.results.completed_samples != answers:
        raise SystemExit(f"Inspect did not finish: {log.error}")


def stamp_run(url: str, answers: int, env: dict[str, str] | None = None) -> Cost:
    from tests.support import figures_of, judge_file, live_volume

    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        judge_file(root, "j", base_url=f"{url}/v1", concurrency=AT_ONCE)
        live_volume(root, n=answers, top="exploratory = true\ncap_usd = 1000", draw=lambda i: {"answer": answer(i)})
        cost = measure([*STAMP, "run"], root, env)
        assert figures_of(root, "v")["spend/usd"]["n"] == answers
        return cost


def rival(name: str, url: str, answers: int) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        return measure([sys.executable, "-m", "benchmarks.grading", name, url, str(answers)], folder)


@contextmanager
def stand_in(*options: str) -> Iterator[str]:
    from tests.support import ROOT, serving

    os.environ["PYTHONPATH"] = str(ROOT)
    command = [sys.executable, "-m", "tests.standin", "--latency", "0.2", *options]
    with tempfile.TemporaryDirectory() as folder, serving(command, folder, health="/health") as url:
        yield url


def main() -> None:
    """``benchmarks.release`` grades ten times as many."""
    answers = 2_000
    with stand_in() as url:
        ours = stamp_run(url, answers)
        print(f"{answers:,} answers (latency alone: {answers / AT_ONCE * 0.2:.1f} s)\n  stamp run: {ours}")
        for name in ("bare", "inspect"):
            theirs = rival(name, url, answers)
            print(f"  {name}: {theirs}; stamp takes {ours.seconds / theirs.seconds:.2f} times as long", flush=True)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["bare", address, size]:
            asyncio.run(bare_loop(address, int(size)))
        case ["inspect", address, size]:
            inspect_eval(address, int(size))
        case _:
            main()
