"""Simulated studies on each scale: how often a useless judge passes, and how often each interval holds the truth.

An item has one to four draws, which share part of their quality and part of a judge's error. Studies are scored by
the product's own functions. A figure's truth is its value on one very large study.
"""

import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass

import numpy as np
import pandas as pd

from stamp_dagster.core.criterion_settings import CriterionSettings
from stamp_dagster.core.figures import Figures
from stamp_dagster.pipeline import study_model
from stamp_dagster.studies.intake.evidence import Evidence
from stamp_dagster.studies.intake.shadow import shadow_figures
from stamp_dagster.studies.labelling.consensus import consensus_figures

STUDIES = 2_000
LARGE = 200_000
SCALES = {
    "score": {"scale": "score", "low": 1, "high": 5},
    "choice": {"scale": "choice", "options": ["warm", "neutral", "cold"]},
    "pair": {"scale": "pair"},
    "pass-fail": {},
}
# Where a quality of unit variance is cut into each scale's values. Cold and FAIL are about one draw in eight.
CUTS = {
    "score": ([-1.3, -0.5, 0.3, 1.1], ["1", "2", "3", "4", "5"]),
    "choice": ([-1.15, -0.1], ["cold", "neutral", "warm"]),
    "pair": ([-0.1, 0.1], ["B", "TIE", "A"]),
    "pass-fail": ([-1.15], ["FAIL", "PASS"]),
}
NOISE = {"fair": 1.0, "strong": 0.3}
USELESS = ("constant", "random")
INTERVALS = {
    "score": ("concordance", "spearman", "weighted_kappa", "bias", "over_length"),
    "choice": ("balanced_accuracy", "kappa", "ac1"),
    "pair": ("accuracy", "consistent", "first_position", "over_length"),
    "pass-fail": ("auc", "over_length"),
}


def simulate(scale: str, items: int, seed: int) -> Figures:
    random = np.random.RandomState(seed)
    item = np.repeat(np.arange(items), random.choice([1, 2, 3, 4], items, p=[0.12, 0.42, 0.31, 0.15]))
    cuts, values = CUTS[scale]

    def clustered() -> np.ndarray:
        return (random.randn(items)[item] + random.randn(len(item))) / np.sqrt(2)

    def rows(said: np.ndarray, **columns: object) -> pd.DataFrame:
        return pd.DataFrame({"draw_id": ids, "verdict": np.array(values)[np.searchsorted(cuts, said)], **columns})

    ids = np.arange(len(item)).astype(str)
    quality = clustered()
    length = np.round(500 * np.exp(0.3 * quality + 0.4 * clustered()))
    draws = pd.DataFrame({"draw_id": ids, "item_id": item, "length": length, "length_b": 500})
    people = {"ref": quality, "second": quality + 0.5 * clustered(), "third": quality + 0.5 * clustered()}
    labels = pd.concat([rows(said, labeller=name, selection_probability=np.nan) for name, said in people.items()])
    beliefs = {name: quality + noise * clustered() for name, noise in NOISE.items()}
    beliefs |= {"constant": np.zeros(len(item)), "random": clustered()}
    gradings = []
    for judge, belief in beliefs.items():
        for swapped in (False, True) if scale == "pair" else (False,):
            lean = (-1 if swapped else 1) * (scale == "pair") * (9 if judge == "constant" else 0.2)
            said = belief + lean + 0.2 * random.randn(len(item)) * (judge != "constant")
            gradings.append(rows(said, judge=judge, swapped=swapped, repeat=0, probability=1 / (1 + np.exp(said))))
    model = study_model()
    plan = model.plan_model()().rough().model_copy(update={"criteria": {"": CriterionSettings(**SCALES[scale])}})
    study = model(volume="v", plan=plan, seated=(), candidates=tuple(beliefs), reference="ref", sources={})
    evidence = Evidence(draws, labels, pd.concat(gradings), scale=study.criteria[0].scale)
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
