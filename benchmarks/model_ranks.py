"""Simulated studies of answering models under a judge that favours one: how often each interval holds the truth.

Studies are scored by the product's own functions.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from scipy.stats import norm

from benchmarks.simulation import CUTS, SCALES, STUDIES
from stamp_dagster.core.criterion_settings import CriterionSettings
from stamp_dagster.core.figures import Figure, Figures
from stamp_dagster.pipeline import study_model
from stamp_dagster.studies.intake.evidence import Evidence
from stamp_dagster.studies.rates.model_rates import pass_rate_figures

ITEMS = 200
FAVOUR = 0.5
"""What the judge adds to the quality of model b's answers, which has unit variance."""


@dataclass(frozen=True)
class Design:
    scale: str = "pass-fail"
    means: tuple[float, ...] = (-0.4, -0.6)
    """Of each model's quality. The models are a, b and so on."""
    draws: int = 1
    labelled: float = 0.3
    enriched: bool = False
    """Draws are labelled one by one, and three times as often where the judge fails them. If not, whole items are."""
    noise: float = 0.5

    @property
    def names(self) -> str:
        return "abcdefgh"[: len(self.means)]

    def truth(self) -> np.ndarray:
        """Each model's pass rate or mean score or, of two, its win rate."""
        cuts = np.array(CUTS[self.scale][0])
        means = np.array(self.means)
        if self.scale == "pair":
            wins = norm.sf(cuts, means[0] - means[1]).mean()
            return np.array([wins, 1 - wins])
        return norm.sf(cuts[:, np.newaxis], means).sum(axis=0) + (self.scale == "score")


def simulate(design: Design, seed: int) -> Figures:
    """Half of an answer's quality is its item's, and half of the judge's error."""
    random = np.random.RandomState(seed)
    shape = (ITEMS, len(design.means), design.draws)
    quality, error = ((random.randn(ITEMS, 1, 1) + random.randn(*shape)) / np.sqrt(2) for _ in range(2))
    quality = quality + np.array(design.means)[:, np.newaxis]
    belief = quality + design.noise * error + FAVOUR * (np.arange(shape[1]) == 1)[:, np.newaxis]
    draws = pd.DataFrame(product(range(ITEMS), design.names, range(design.draws)), columns=["item_id", "model", "n"])
    if design.scale == "pair":
        quality, belief = (one[:, 0] - one[:, 1] for one in (quality, belief))
        draws = draws[draws["model"] == "a"].assign(model_b="b")
    draws = draws.assign(draw_id=np.arange(len(draws)).astype(str)).reset_index(drop=True)
    cuts, values = CUTS[design.scale]
    label, verdict = (np.array(values)[np.searchsorted(cuts, one.ravel())] for one in (quality, belief))
    chance = design.labelled * (np.where(verdict == "FAIL", 2.1, 0.7) if design.enriched else np.ones(len(draws)))
    chosen = (random.rand(len(draws)) if design.enriched else random.rand(ITEMS)[draws["item_id"]]) < chance
    labels = draws[["draw_id"]].assign(labeller="ref", verdict=label, selection_probability=chance)[chosen]
    model = study_model()
    plan = model.plan_model()().model_copy(update={"criteria": {"": CriterionSettings(**SCALES[design.scale])}})
    study = model(volume="v", plan=plan, seated=("j",), candidates=(), reference="ref", sources={})
    scale = study.criteria[0].scale
    graded = [draws[["draw_id"]].assign(judge="j", verdict=verdict, repeat=0, swapped=one) for one in scale.orders]
    return pass_rate_figures(study, Evidence(draws, labels, pd.concat(graded), scale=scale))


def holds(figure: Figure, truth: float) -> bool:
    return figure.low is not None and figure.low <= truth <= figure["high"]


def coverage(design: Design, studies: int = STUDIES) -> dict[str, float]:
    """Of a less b, in each of three ways, and of all ranks at once. A study that gives no interval is a miss."""
    truth = design.truth()
    ranks = [1 + int((truth > own + 1e-12).sum()) for own in truth]
    ids = {"corrected": "difference/j", "judge alone": "raw_difference/j", "labels alone": "labels_difference"}
    rows = []
    for seed in range(studies):
        figures = simulate(design, seed)
        gaps = {way: figures[f"pass_rate/{name}/a/b"] for way, name in ids.items()}
        row = {way: holds(one, truth[0] - truth[1]) for way, one in gaps.items()}
        places = (figures[f"pass_rate/rank/j/{name}"] for name in design.names)
        row["all ranks"] = all(map(holds, places, ranks))
        widths = [one.get("high", np.nan) - one.get("low", np.nan) for one in gaps.values()]
        rows.append(row | {"width": widths[0] / widths[2]})
    return pd.DataFrame(rows).astype(float).mean().to_dict()


DESIGNS = {
    "two models, 30% of items labelled": Design(),
    "10% labelled": Design(labelled=0.1),
    "a judge with little noise": Design(noise=0.15),
    "rates near 95%": Design(means=(0.6, 0.4)),
    "three draws, an enriched round": Design(draws=3, labelled=0.15, enriched=True),
    "five models that are level": Design(means=(-0.5,) * 5),
    "five models, spread out": Design(means=(-0.4, -0.6, -0.9, 0.0, -0.5)),
    "scores": Design("score", means=(0.1, -0.1)),
    "pairs": Design("pair", means=(0.1, -0.1)),
}


def main() -> None:
    studies = int(sys.argv[1]) if sys.argv[1:] else STUDIES
    with ProcessPoolExecutor() as pool:
        found = pool.map(coverage, DESIGNS.values(), [studies] * len(DESIGNS))
        table = pd.DataFrame(found, list(DESIGNS))
    print(f"{studies:,} studies of {ITEMS} items. Width is the corrected interval's, as a share of the labels' own.")
    print(table.map("{:.1%}".format).to_string())


if __name__ == "__main__":
    main()
