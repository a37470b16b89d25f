"""Time and peak memory of `stamp score`: the median of three."""

from pathlib import Path

from benchmarks.measure import STAMP, measure

SHEET = Path(__file__).parents[1] / "docs" / "example-sheet.csv"


def main() -> None:
    command = [*STAMP, "score", str(SHEET), "--label", "human", "--item", "question_id"]
    costs = [measure(command, SHEET.parent) for _ in range(3)]
    print(f"stamp score: {sorted(costs, key=lambda cost: cost.seconds)[1]}")


if __name__ == "__main__":
    main()
