"""Simulated studies: how often the best of many useless versions passes, and how often a paired interval is right."""

import sys
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor

import pandas as pd

from benchmarks.simulation import LARGE, SCALES, STUDIES, Simulation
from stamp_dagster.core.figures import Figures
from stamp_dagster.studies.intake.evidence import Evidence
from stamp_dagster.studies.intake.shadow import shadow_figures
from stamp_dagster.studies.ranking.figures import pairing_of

VERSIONS = [f"v{number}" for number in range(20)]
TEST_ITEMS = 200
DEV_ITEMS = 133
"""As with ``dev = 0.4``."""
RESAMPLES = 2_000
PAIRS = {"far apart": ("strong", "fair"), "equal": ("other", "fair"), "a small edit": ("edited", "fair")}


def useless_passes(seed: int) -> dict[str, bool]:
    """Each version fails half of the draws at random, so `caught_half` does not stop a lucky one."""
    dev, test = Simulation("pass-fail", DEV_ITEMS, 2 * seed), Simulation("pass-fail", TEST_ITEMS, 2 * seed + 1)
    study = test.study()
    on_dev, on_test = (one.graded({name: one.clustered() - 1.15 for name in VERSIONS}) for one in (dev, test))

    def best_on(evidence: Evidence) -> str:
        pairings = {name: pairing_of(study, evidence, name, name) for name in VERSIONS}
        return max(VERSIONS, key=lambda name: pairings[name].score(pairings[name].a).number)

    chosen = {"chosen on dev": best_on(on_dev), "chosen on the test itself": best_on(on_test)}
    figures = shadow_figures(test.study(*set(chosen.values()), resamples=RESAMPLES), on_test)
    return {how: figures[f"intake/{name}/outcome"].value == "passed" for how, name in chosen.items()}


def differences(scale: str, items: int, seed: int) -> Figures:
    """The edited judge shares most of the fair one's errors, so the two differ on few draws."""
    simulation = Simulation(scale, items, seed)
    quality, error = simulation.quality, simulation.clustered()
    errors = {"fair": error, "edited": 0.9 * error, "other": simulation.clustered()}
    errors["strong"] = 0.3 * simulation.clustered()
    evidence = simulation.graded({name: quality + own for name, own in errors.items()})
    study = simulation.study()
    return {name: pairing_of(study, evidence, *pair).difference(*pair) for name, pair in PAIRS.items()}


def coverage(scale: str, sizes: Iterable[int], studies: int = STUDIES, large: int = LARGE) -> pd.DataFrame:
    """A row for each pair, and a column for each number of items. It is of the studies that give an interval."""
    truth = differences(scale, large, seed=studies)
    return pd.DataFrame({items: _held(truth, scale, items, studies) for items in sizes})


def _held(truth: Figures, scale: str, items: int, studies: int) -> pd.Series:
    rows = [
        {name: one.low <= truth[name].number <= one["high"] for name, one in found.items() if one.low is not None}
        for found in (differences(scale, items, seed) for seed in range(studies))
    ]
    return pd.DataFrame(rows).astype(float).mean()


def main() -> None:
    studies = int(sys.argv[1]) if sys.argv[1:] else STUDIES
    with ProcessPoolExecutor() as pool:
        print(f"The best of {len(VERSIONS)} useless versions passes on {TEST_ITEMS} items, in {studies:,} studies")
        for how, share in pd.DataFrame(pool.map(useless_passes, range(studies), chunksize=50)).mean().items():
            print(f"{how:<30}{share:>8.1%}", flush=True)
        runs = {scale: pool.submit(coverage, scale, (200, 35), studies) for scale in SCALES}
        print(f"\nThe paired interval holds the truth{'200 items':>13}{'35 items':>10}")
        for scale, run in runs.items():
            for name, (many, few) in run.result().iterrows():
                print(f"{f'{scale}, {name}':<40}{many:>8.1%}{few:>10.1%}", flush=True)


if __name__ == "__main__":
    main()
