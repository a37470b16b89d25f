"""Simulated studies on each scale: how often a useless judge passes, and how often each interval holds the truth.

Studies are scored by the product's own functions.
"""

import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass

import pandas as pd

from benchmarks.simulation import LARGE, SCALES, STUDIES, Simulation
from stamp_dagster.core.figures import Figures
from stamp_dagster.studies.intake.shadow import shadow_figures
from stamp_dagster.studies.labelling.consensus import consensus_figures

NOISE = {"fair": 1.0, "strong": 0.3}
USELESS = ("constant", "random")
INTERVALS = {
    "score": ("concordance", "spearman", "weighted_kappa", "bias", "over_length"),
    "choice": ("balanced_accuracy", "kappa", "ac1"),
    "pair": ("accuracy", "consistent", "first_position", "over_length"),
    "pass-fail": ("auc", "over_length"),
}


def simulate(scale: str, items: int, seed: int) -> Figures:
    simulation = Simulation(scale, items, seed)
    beliefs = {name: simulation.quality + noise * simulation.clustered() for name, noise in NOISE.items()}
    beliefs |= {"constant": 0 * simulation.quality, "random": simulation.clustered()}
    study, evidence = simulation.study(*beliefs), simulation.graded(beliefs, probabilities=True)
    return shadow_figures(study, evidence) | consensus_figures(study, evidence)


def intervals_of(scale: str) -> Iterator[str]:
    yield from (f"intake/{judge}/{name}" for name in INTERVALS[scale] for judge in NOISE)
    yield from (f"alt_test/{judge}/advantage" for judge in NOISE)
    yield "consensus/alpha"
    if scale != "choice":
        yield "baselines/length"


@dataclass(frozen=True)
class Rates:
    passes: dict[str, float]
    """By useless judge."""
    coverage: dict[str, float]
    """By figure, of the studies in which it has an interval."""


def rates(scale: str, items: int, studies: int = STUDIES, large: int = LARGE) -> Rates:
    truth = simulate(scale, large, seed=studies)
    rows = []
    for seed in range(studies):
        figures = simulate(scale, items, seed)
        row: dict[str, bool] = {judge: figures[f"intake/{judge}/outcome"].value == "passed" for judge in USELESS}
        for name in intervals_of(scale):
            if (one := figures[name]).low is not None:
                row[name] = one.low <= truth[name].number <= one["high"]
        rows.append(row)
    shares = pd.DataFrame(rows).astype(float).mean().to_dict()
    return Rates({judge: shares.pop(judge) for judge in USELESS}, shares)


def main() -> None:
    studies = int(sys.argv[1]) if sys.argv[1:] else STUDIES
    with ProcessPoolExecutor() as pool:
        runs = {(scale, n): pool.submit(rates, scale, n, studies) for scale in SCALES for n in (200, 35)}
        for scale in SCALES:
            many, few = (runs[scale, items].result() for items in (200, 35))
            print(f"\n{scale}, {studies:,} studies{'200 items':>28}{'35 items':>10}")
            for judge in USELESS if scale != "pass-fail" else ():  # Its bootstrap is cut short here.
                print(f"{f'a {judge} judge passes':<40}{many.passes[judge]:>8.1%}{few.passes[judge]:>10.1%}")
            for name in intervals_of(scale):
                print(f"{name:<40}{many.coverage[name]:>8.1%}{few.coverage[name]:>10.1%}", flush=True)


if __name__ == "__main__":
    main()
