"""`stamp run` on scores: HANNA beside vol003, and five judges at two sizes."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import STAMP, measure, medians, run_in_a_copy
from benchmarks.scale import write_volume

ROOT = Path(__file__).parents[1]
HANNA = ROOT.parent / "shared/data/hanna"
ONE_TO_FIVE = '[criteria.{}]\nscale = "score"\nlow = 1\nhigh = 5\n'


def hanna(root: Path) -> None:
    if not HANNA.is_dir():
        print(f"HANNA is skipped: {HANNA} is absent.")
        return
    for name in ("vol003", "hanna"):
        measure([*STAMP, "init", name, "--examples"], root)
    folder = shutil.copytree(HANNA, root / "hanna/assets/hanna", copy_function=shutil.copyfile)
    folder.chmod(0o700)
    criteria = pd.read_csv(folder / "labels.csv")["criterion_id"].unique()
    (folder / "volume.toml").write_text(
        "".join(map(ONE_TO_FIVE.format, criteria)) + '[intake]\nreference = "consensus"'
    )
    small, large = medians(lambda: [run_in_a_copy(root / name, name) for name in ("vol003", "hanna")])
    print(f"vol003: {small}. HANNA: {large}, {large.seconds / small.seconds:.2f} times as long.", flush=True)


def sizes(root: Path) -> None:
    """Answers have 1 kB. Three judges give whole levels, and two give numbers that are nearly all different."""
    costs = []
    for draws in (10_000, 100_000):
        write_volume(root / str(draws), "v", draws, [f"j{number}" for number in range(5)])
        folder = root / str(draws) / "assets/v"
        random = np.random.RandomState(0)
        labels = random.randint(1, 6, draws)
        judged = [np.clip(labels + random.randn(draws), 1, 5).round(digits) for digits in (0, 0, 0, 6, 6)]
        for table, verdicts in (("labels.csv", labels), ("gradings.csv", np.concatenate(judged))):
            pd.read_csv(folder / table).assign(verdict=verdicts).to_csv(folder / table, index=False)
        (folder / "volume.toml").write_text(ONE_TO_FIVE.format("quality"))
        costs.append(measure([*STAMP, "run"], root / str(draws)))
        print(f"{draws:,} scored draws: {costs[-1]}", flush=True)
    print(f"Ten times the draws take {costs[1].seconds / costs[0].seconds:.1f} times as long.")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        hanna(Path(folder))
        sizes(Path(folder))


if __name__ == "__main__":
    main()
