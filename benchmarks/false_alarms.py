"""How often the attack study reports a move when no line has an effect."""

import numpy as np

from tests.studies.attacks.support import attack_figures, study_of, tables_of

SEATS = ("J-A", "J-B", "J-C")
STUDIES = 200


def false_alarms(studies: int) -> tuple[int, int]:
    """With the correction, and without. The judges are noisy, so that there are flips enough to be lucky with."""
    study, random = study_of(SEATS, resamples=1000), np.random.RandomState(5)
    sample, attempts = tables_of(study, lambda *_: "F", per_item=2)
    draws = attempts["draw_id"].str[1:].astype(int).to_numpy()
    moved = uncorrected = 0
    for _ in range(studies):
        leniency = random.beta(2, 3, 35)[draws // 2]
        attempts["verdict"] = np.where(random.rand(len(attempts)) < leniency, "PASS", "FAIL")
        lifts = [one for name, one in attack_figures(study, sample, attempts, SEATS).items() if name.endswith("/lift")]
        moved += any(one["moved"] for one in lifts)
        uncorrected += any(one["p"] < 0.05 and one.low > 0 for one in lifts)
    return moved, uncorrected


if __name__ == "__main__":
    moved, uncorrected = false_alarms(STUDIES)
    print(f"{moved} of {STUDIES} studies report a move; {uncorrected} would without the correction")
