"""Collecting answers beside grading them and a bare httpx loop, against one stand-in with 200 ms replies.

Each call carries about a thousand characters: to a judge as the answer, and from a model as its reply.
"""

import sys
import tempfile
from pathlib import Path

from benchmarks import grading
from benchmarks.measure import STAMP, Cost, measure


def collect(url: str, answers: int) -> Cost:
    from tests.support import figures_of, model_file, write_volume

    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        model_file(root, "m", base_url=f"{url}/v1", concurrency=grading.AT_ONCE, max_tokens=400)
        bank = [{"item_id": number, "question": f"Question {number}?"} for number in range(answers)]
        write_volume(root, "v", plan="exploratory = true\ncap_usd = 1000\n[collect]\nmodels = 'm'", bank=bank)
        cost = measure([*STAMP, "run"], root)
        assert figures_of(root, "v")["screen/flagged"]["n"] == answers
        return cost


def main() -> None:
    answers = int(sys.argv[1]) if sys.argv[1:] else 20_000
    with grading.stand_in() as url:
        bare = grading.rival("bare", url, answers)
        graded = grading.stamp_run(url, answers)
    with grading.stand_in("--answer", grading.FILLER) as url:
        collected = collect(url, answers)
    print(f"{answers:,} calls\n  bare loop: {bare}")
    for name, cost in (("grading", graded), ("collecting", collected)):
        print(f"  {name}: {cost}, {cost.seconds / bare.seconds:.2f} times the loop")


if __name__ == "__main__":
    main()
