"""The models in order, with intervals that hold for all of them together."""

from collections import Counter
from collections.abc import Iterable
from itertools import combinations

from stamp_dagster.core.figures import Figure, Figures, not_measured
from stamp_dagster.core.subject import Needs
from stamp_dagster.stats.bootstrap import CONFIDENCE
from stamp_dagster.studies.rates.answerers import UNNAMED, Answerer, Answerers, Way
from stamp_dagster.studies.rates.differences import NAMES, Contest

MOST_RANKED = 50
MOST_PAIRED = 6
"""Past this many, a model's difference is published against the first alone."""
_MEANING = (
    "One more than the number of models that lead this one, {by}. Its interval takes in every place that no "
    "difference rules out, after Bonferroni's correction for all pairs, so the intervals hold together."
)


class Rank(Figure):
    model: str
    judge: str
    among: int | None = None
    """The number of models that are ranked."""
    corrected: bool | None = None
    """False where too few models have labels, so that it rests on the judge alone."""
    by_judge_alone: int | None = None


def rank_figures(answerers: Answerers) -> Figures:
    """Where two models or more have a corrected rate, only those are ranked."""
    judge = answerers.judge
    models = [one for name, one in answerers.models.items() if name != UNNAMED]
    if len(models) > MOST_RANKED:
        why = f"There are {len(models):,} models, and up to {MOST_RANKED} are ranked."
        return {"pass_rate/ranks": not_measured(why).traced(answerers.subject("labels").but(needs=Needs()))}
    way: Way = "corrected" if sum(bool(one.found("corrected").rate) for one in models) > 1 else "raw"
    ranked = [one for one in models if one.found(way).rate]
    if len(ranked) < 2:
        return {}
    contests = [Contest.of(answerers, a, b) for a, b in combinations(ranked, 2)]
    shown = [one for one in contests if _is_shown(one, way, len(contests))]
    ahead, ahead_by_judge = (Counter(loser for _, loser in _outcomes(contests, one)) for one in (way, "raw"))
    beaten = Counter(loser for _, loser in _outcomes(shown, way))
    beats = Counter(winner for winner, _ in _outcomes(shown, way))
    selection = answerers.selection(way, *ranked)

    def rank(model: Answerer) -> Rank:
        name = model.name
        if model not in ranked:
            return Rank(value=None, note=model.found(way).why_not, model=name, judge=judge)
        return Rank(
            value=1 + ahead[name],
            low=1 + beaten[name],
            high=len(ranked) - beats[name],
            n=selection.size,
            among=len(ranked),
            formula=f"1 + {ahead[name]}",
            meaning=_MEANING.format(by="by the judge alone" if way == "raw" else "once the labels correct the judge"),
            model=name,
            judge=judge,
            corrected=way == "corrected",
            by_judge_alone=1 + ahead_by_judge[name],
        )

    figures: Figures = {
        f"pass_rate/rank/{judge}/{one.name}": rank(one).traced(answerers.subject(way), selection) for one in models
    }
    first = sorted(ranked, key=lambda one: ahead[one.name])[:MOST_PAIRED]
    first_names = [one.name for one in first]
    for contest in contests:
        pair = (contest.a.name, contest.b.name)
        if first_names[0] in pair or set(pair) <= set(first_names):
            figures |= _differences(answerers, contest, way, shown=contest in shown)
    return figures


def _is_shown(contest: Contest, way: Way, pairs: int) -> bool:
    found = contest.interval(way, 1 - (1 - CONFIDENCE) / pairs)
    return found is not None and not found.low <= 0 <= found.high


def _outcomes(contests: Iterable[Contest], way: Way) -> list[tuple[str, str]]:
    """The name of the one that leads and of the other, where there is a lead."""
    leads = ((one.lead(way), one.a.name, one.b.name) for one in contests)
    return [(a, b) if lead > 0 else (b, a) for lead, a, b in leads if lead]


def _differences(answerers: Answerers, contest: Contest, deciding: Way, *, shown: bool) -> Figures:
    """An id names its two in the order of their names, so that it does not change with the result."""
    figures: Figures = {}
    for way, name in NAMES.items():
        one = contest.figure(answerers, way)
        parts = ["pass_rate", name, *filter(None, [one.judge]), *one.pair]
        figures["/".join(parts)] = one.but(shown=shown) if way == deciding else one
    return figures
