"""`stamp run` with five recorded judges and 1 kB answers: at two sizes, unchanged, and in a crowded workspace."""

import csv
import random
import shutil
import tempfile
from pathlib import Path

from benchmarks.measure import STAMP, measure, medians, run_in_a_copy

WORDS = "the a river town council report winter bridge figure source measured likely about after between record".split()  # noqa: SIM905


def write_volume(root: Path, name: str, draws: int, judges: list[str]) -> None:
    """Three draws an item, all labelled, and every verdict right four times in five."""
    choose, folder = random.Random(0), root / "assets" / name
    folder.mkdir(parents=True)
    failed = [choose.random() < 0.15 for _ in range(draws)]
    word = ["PASS", "FAIL"]
    tables = {
        "draws": (
            ["draw_id", "item_id", "question", "answer"],
            ((i, i // 3, f"Question {i // 3}?", " ".join(choose.choices(WORDS, k=160))) for i in range(draws)),
        ),
        "labels": (["draw_id", "labeller", "verdict"], ((i, "ref", word[failed[i]]) for i in range(draws))),
        "gradings": (
            ["draw_id", "judge", "verdict"],
            ((i, judge, word[failed[i] == (choose.random() < 0.8)]) for judge in judges for i in range(draws)),
        ),
    }
    for table, (header, rows) in tables.items():
        with (folder / f"{table}.csv").open("w", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(header)
            writer.writerows(rows)


def sizes(root: Path, judges: list[str]) -> None:
    firsts = []
    for draws in (10_000, 100_000):
        write_volume(root / str(draws), "v", draws, judges)
        first, again = (measure([*STAMP, "run"], root / str(draws)) for _ in range(2))
        print(f"{draws:,} draws: {first}; unchanged: {again}, {again.seconds / first.seconds:.2f} of the first")
        print(f"  its report: {(root / str(draws) / 'reports/v/index.html').stat().st_size / 1e6:.1f} MB", flush=True)
        firsts.append(first.seconds)
    print(f"Ten times the draws take {firsts[1] / firsts[0]:.1f} times as long.")


def crowd(root: Path, judges: list[str]) -> None:
    """Six volumes with five judges each are really run. The other 43 are registered, with copies of a report."""
    from stamp_dagster.automation.instance import open_instance
    from stamp_dagster.core.settings import Workspace

    busy, lone = root / "busy", root / "lone"
    for number in range(49):
        write_volume(busy, f"other-{number}", 100, [f"j{(number * 5 + k) % 30}" for k in range(5)])
    measure([*STAMP, "run", *(f"other-{number}" for number in range(6))], busy)
    with open_instance(Workspace(busy)) as instance:
        for number in range(6, 49):
            instance.add_dynamic_partitions("volume", [f"other-{number}"])
            shutil.copytree(busy / "reports" / f"other-{number % 6}", busy / "reports" / f"other-{number}")
    for folder in (lone, busy):
        write_volume(folder, "v", 1_000, judges)
    alone, crowded = medians(lambda: [run_in_a_copy(folder, "v") for folder in (lone, busy)])
    print(f"Alone: {alone}. Among 50 volumes and 30 judges: {crowded}, {crowded.seconds / alone.seconds:.2f} times")


def main() -> None:
    judges = [f"j{number}" for number in range(5)]
    with tempfile.TemporaryDirectory() as folder:
        sizes(Path(folder), judges)
        crowd(Path(folder), judges)


if __name__ == "__main__":
    main()
