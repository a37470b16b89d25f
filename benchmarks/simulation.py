"""A made-up study on any scale.

An item has one to four draws, which share part of their quality and part of a judge's error.
"""

import numpy as np
import pandas as pd

from stamp_dagster.core.criterion_settings import CriterionSettings
from stamp_dagster.pipeline import study_model
from stamp_dagster.studies.intake.evidence import Evidence
from stamp_dagster.studies.intake.plan import IntakeStudy

STUDIES = 2_000
LARGE = 200_000
"""A figure's truth is its value on one study of this many items."""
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


class Simulation:
    def __init__(self, scale: str, items: int, seed: int) -> None:
        self.scale = scale
        self._random = np.random.RandomState(seed)
        self._item = np.repeat(np.arange(items), self._random.choice([1, 2, 3, 4], items, p=[0.12, 0.42, 0.31, 0.15]))
        self._ids = np.arange(len(self._item)).astype(str)
        self.quality = quality = self.clustered()
        length = np.round(500 * np.exp(0.3 * quality + 0.4 * self.clustered()))
        self._draws = pd.DataFrame({"draw_id": self._ids, "item_id": self._item, "length": length, "length_b": 500})
        people = {"ref": quality} | {name: quality + 0.5 * self.clustered() for name in ("second", "third")}
        self._labels = pd.concat(
            [self._rows(said, labeller=name, selection_probability=np.nan) for name, said in people.items()]
        )

    def clustered(self) -> np.ndarray:
        """Fresh noise of unit variance, half of which is the item's."""
        return (self._random.randn(self._item[-1] + 1)[self._item] + self._random.randn(len(self._item))) / np.sqrt(2)

    def graded(self, beliefs: dict[str, np.ndarray], *, probabilities: bool = False) -> Evidence:
        """By judges that see these qualities. All but ``constant`` waver a little, and all lean to a pair's first."""
        pair = self.scale == "pair"
        gradings = []
        for judge, belief in beliefs.items():
            for swapped in (False, True) if pair else (False,):
                lean = (-1 if swapped else 1) * pair * (9 if judge == "constant" else 0.2)
                said = belief + lean + 0.2 * self._random.randn(len(belief)) * (judge != "constant")
                chance = 1 / (1 + np.exp(said)) if probabilities else np.nan
                gradings.append(self._rows(said, judge=judge, swapped=swapped, repeat=0, probability=chance))
        return Evidence(self._draws, self._labels, pd.concat(gradings), scale=self.study().criteria[0].scale)

    def study(self, *judges: str, resamples: int = 0) -> IntakeStudy:
        """Without ``resamples`` it has no bootstrap to speak of."""
        model = study_model()
        plan = model.plan_model()(intake={"resamples": resamples}) if resamples else model.plan_model()().rough()
        plan = plan.model_copy(update={"criteria": {"": CriterionSettings(**SCALES[self.scale])}})
        return model(volume="v", plan=plan, seated=(), candidates=judges, reference="ref", sources={})

    def _rows(self, said: np.ndarray, **columns: object) -> pd.DataFrame:
        cuts, values = CUTS[self.scale]
        return pd.DataFrame({"draw_id": self._ids, "verdict": np.array(values)[np.searchsorted(cuts, said)], **columns})
