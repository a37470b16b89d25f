"""PASS and FAIL. A judge is scored on each of the reference's two piles, so that always-PASS earns one half.

To add a score, add an entry to ``PassFail.scores``. Its statistic and its formula take the four cells of
``stats.agreement``.
"""

from collections.abc import Mapping, Sequence

from stamp_dagster.core.criterion_settings import CriterionSettings
from stamp_dagster.core.scale import DoNothing, Key, Scale, Score, exact
from stamp_dagster.core.table_options import TableOptions, Threshold
from stamp_dagster.core.words import ALWAYS_PASS, FAIL, PASS
from stamp_dagster.scales.ratings import CONCORDANCE, NO_DRAWS
from stamp_dagster.stats import agreement
from stamp_dagster.stats.agreement import Confusion, Floats

DO_NOTHING_SCORE = 0.5


def _caught(sums: Floats) -> str:
    cells = Confusion(*sums)
    return f"{exact(cells.caught)} / {exact(cells.fails)}"


def _left_alone(sums: Floats) -> str:
    cells = Confusion(*sums)
    return f"{exact(cells.left_alone)} / {exact(cells.passes)}"


def _agreeing(sums: Floats) -> str:
    cells = Confusion(*sums)
    return f"{exact(cells.caught + cells.left_alone)} / {exact(sums.sum())}"


def beyond_chance(agreeing: str, chance: str) -> str:
    return f"({agreeing} - {chance}) / (1 - {chance})"


def ac1_formula(agreeing: str, fail_share: str) -> str:
    return beyond_chance(agreeing, f"2 * ({fail_share}) * (1 - ({fail_share}))")


def _ac1(sums: Floats) -> str:
    cells = Confusion(*sums)
    failed = 2 * cells.caught + cells.missed + cells.false_fails
    return ac1_formula(_agreeing(sums), f"{exact(failed)} / {exact(2 * sums.sum())}")


def _kappa(sums: Floats) -> str:
    cells = Confusion(*sums)
    both_fail = f"{exact(cells.fails)} * {exact(cells.caught + cells.false_fails)}"
    both_pass = f"{exact(cells.passes)} * {exact(cells.missed + cells.left_alone)}"
    return beyond_chance(_agreeing(sums), f"({both_fail} + {both_pass}) / {exact(sums.sum())} ** 2")


BALANCED_ACCURACY = Score(
    name="balanced_accuracy",
    title="Balanced accuracy",
    statistic=agreement.balanced_accuracy,
    meaning="The mean of the share of FAILs caught and the share of PASSes left alone.",
    formula=lambda sums: f"({_caught(sums)} + {_left_alone(sums)}) / 2",
    why_not="It needs usable verdicts on draws that the person failed and on draws that they passed.",
    least=0,
    role="headline",
    fixed_for_do_nothing=True,
)
AC1 = Score(
    name="ac1",
    title="AC1",
    statistic=agreement.ac1,
    meaning="Gwet's AC1: agreement less 2p(1 - p), where p is the FAIL share of both raters together.",
    formula=_ac1,
    why_not=NO_DRAWS,
    least=-1,
    role="headline",
)


def verdict_of(passed: bool) -> str:
    return PASS if passed else FAIL


class PassFail(Scale):
    name = "pass-fail"
    wording = f"{PASS} or {FAIL}"
    words = {"pass": PASS, "passed": PASS, "fail": FAIL, "failed": FAIL}  # noqa: RUF012
    task = f"Grade the answer: {PASS} if it meets the criterion, {FAIL} if it does not."
    keys = (Key(PASS, "Pass", "p"), Key(FAIL, "Fail", "f"))
    do_nothing = DoNothing(ALWAYS_PASS, "always-PASS", "passes everything")
    takes_thresholds = True
    deciding = BALANCED_ACCURACY
    length_score = CONCORDANCE
    rate_name = "pass rate"
    scores = (
        Score(
            name="caught_share",
            title="Caught share",
            statistic=agreement.caught_share,
            meaning="The share of the reference's FAILs that were failed.",
            formula=_caught,
            why_not="No draw that the person failed has a usable verdict.",
            least=0,
            role="part",
            fixed_for_do_nothing=True,
        ),
        Score(
            name="left_alone_share",
            title="Left-alone share",
            statistic=agreement.left_alone_share,
            meaning="The share of the reference's PASSes that were passed.",
            formula=_left_alone,
            why_not="No draw that the person passed has a usable verdict.",
            least=0,
            role="part",
            fixed_for_do_nothing=True,
        ),
        BALANCED_ACCURACY,
        Score(
            name="plain_agreement",
            title="Plain agreement",
            statistic=agreement.plain_agreement,
            meaning="The share of draws with the same verdict as the reference.",
            formula=_agreeing,
            why_not=NO_DRAWS,
            least=0,
        ),
        AC1,
        Score(
            name="kappa",
            title="Kappa",
            statistic=agreement.kappa,
            meaning="Cohen's kappa: agreement less what the two raters' own FAIL rates would give by chance.",
            formula=_kappa,
            why_not="It does not exist unless there are both PASSes and FAILs.",
            least=-1,
            role="headline",
            fixed_for_do_nothing=True,
        ),
    )

    @property
    def meanings(self) -> Mapping[str, str]:
        return {PASS: "The answer meets the criterion", FAIL: "The answer does not meet the criterion"}

    def code(self, value: str) -> float:
        return float(value == PASS)

    def value_of(self, code: float) -> str:
        return verdict_of(bool(code))

    def do_nothing_verdict(self, labels: Floats) -> str:
        return PASS

    def own_words(self, options: TableOptions) -> Mapping[str, Sequence[str]]:
        return {PASS: options.pass_words, FAIL: options.fail_words}

    def read_number(self, number: float, threshold: Threshold | None) -> str | None:
        return verdict_of(threshold.passes(number)) if threshold else None


PASS_FAIL = PassFail(CriterionSettings())
