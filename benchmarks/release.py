"""This checkout beside the first release, in one run: a first `stamp run vol003`, grading, and a rerun after an edit.

Give `first`, `grading` or `rerun` to measure only those. The release's code comes from git.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

from benchmarks import grading, scale
from benchmarks.measure import STAMP, Cost, measure, medians

ROOT = Path(__file__).parents[1]
RELEASE = "f908995"
NOW = "now"
Versions = Mapping[str, dict[str, str]]
"""The environment that runs each."""


def first(versions: Versions) -> None:
    def run(env: dict[str, str]) -> Cost:
        with tempfile.TemporaryDirectory() as folder:
            measure([*STAMP, "init", ".", "--examples"], folder, env)
            return measure([*STAMP, "run", "vol003"], folder, env)

    def one_round() -> list[Cost]:
        return list(map(run, versions.values()))

    one_round()  # This one compiles the code.
    costs = dict(zip(versions, medians(one_round, rounds=5), strict=True))
    for name, cost in costs.items():
        print(f"  {name}: {cost}")
    share = costs[NOW].seconds / costs[RELEASE].seconds
    print(f"A first run of vol003 takes {share:.2f} of the release's time (aim: 0.6).")


def graded(versions: Versions) -> None:
    answers = 20_000
    with grading.stand_in() as url:
        bare = grading.rival("bare", url, answers)
        costs = {name: grading.stamp_run(url, answers, env) for name, env in versions.items()}
    print(f"  bare loop: {bare}")
    for name, cost in costs.items():
        print(f"  {name}: {cost}, {cost.seconds / bare.seconds:.2f} times the loop")
    print(f"{answers:,} gradings take {costs[NOW].seconds / bare.seconds:.2f} times a bare loop (aim: 1.15).")


def _before_and_after_an_edit(env: dict[str, str]) -> list[Cost]:
    with tempfile.TemporaryDirectory() as folder:
        scale.write_volume(Path(folder), "v", 100_000, [f"j{number}" for number in range(5)])
        whole = measure([*STAMP, "run"], folder, env)
        labels = Path(folder, "assets/v/labels.csv")
        labels.write_text(labels.read_text().replace("PASS", "FAIL", 1))
        return [whole, measure([*STAMP, "run"], folder, env)]


def rerun(versions: Versions) -> None:
    shares = {}
    costs = medians(lambda: [cost for env in versions.values() for cost in _before_and_after_an_edit(env)])
    for name, whole, again in zip(versions, costs[::2], costs[1::2], strict=True):
        shares[name] = again.seconds / whole.seconds
        print(f"  {name}: first {whole}; after the edit {again}, {shares[name]:.2f} of that")
    print(f"At 100,000 draws, a rerun after one label is edited takes {shares[NOW]:.2f} of the first run (aim: 0.33).")


def main() -> None:
    measures: dict[str, Callable[[Versions], None]] = {"first": first, "grading": graded, "rerun": rerun}
    with tempfile.TemporaryDirectory() as released:
        packed = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True, check=True).stdout
        subprocess.run(["tar", "-x", "-C", released], input=packed, check=True)
        compiling = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
        versions = {RELEASE: compiling | {"PYTHONPATH": released}, NOW: compiling | {"PYTHONPATH": str(ROOT)}}
        for name in sys.argv[1:] or measures:
            measures[name](versions)
            sys.stdout.flush()


if __name__ == "__main__":
    main()
