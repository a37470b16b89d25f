"""Time and peak memory of `stamp score`: the median of three."""

from pathlib import Path

from benchmarks.measure import STAMP, measure, medians

SHEET = Path(__file__).parents[1] / "docs" / "example-sheet.csv"


def main() -> None:
    command = [*STAMP, "score", str(SHEET), "--label", "human", "--item", "question_id"]
    (cost,) = medians(lambda: [measure(command, SHEET.parent)])
    print(f"stamp score: {cost}")


if __name__ == "__main__":
    main()
