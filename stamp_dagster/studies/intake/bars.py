"""A user's own bars: which of a judge's scores may have one, and how ``at_least`` is read."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator

from stamp_dagster.core.errors import quote, suggest
from stamp_dagster.core.scale import Scale
from stamp_dagster.core.words import squash
from stamp_dagster.scales import every_scale
from stamp_dagster.scales.pass_fail import PASS_FAIL

AT_LEAST = "at_least_"
"""A bar's figure is named by this and the bar."""
LOW = ".low"


class Range(NamedTuple):
    least: float
    """The lowest value that a score can take. The highest is 1."""
    has_interval: bool = True


def _ranges(scale: Scale) -> Iterator[tuple[str, Range]]:
    """The scale's scores, with the forms that the intake gives of them."""
    for score in scale.scores_in("part", "headline", "other"):
        yield score.name, Range(score.least)
        if score is PASS_FAIL.deciding:
            yield f"{score.name}_small_sample", Range(score.least)
        if score is scale.deciding:
            yield f"{score.name}_best_case", Range(score.least, has_interval=False)
            yield f"{score.name}_worst_case", Range(score.least, has_interval=False)
        if score.role == "headline":
            yield f"{score.name}_unweighted", Range(score.least)
        if score is scale.deciding:
            yield f"{score.name}_on_cut", Range(score.least)
    if scale is PASS_FAIL:
        yield from {"panel_ac1": Range(-1), "brier_gain": Range(-1), "auc": Range(0)}.items()
    if scale.length_score:
        yield "over_length", Range(-1)


SCORES = {name: found for scale in every_scale() for name, found in _ranges(scale)}
"""Each figure under ``intake/<judge>/`` that is a score, and better when it is higher."""

_LOWER_IS_BETTER = "is better when it is lower, so a least value would reward the worse judge."
_NO_BAR = {
    "caught": "is a count. Use caught_share.",
    "false_fails": f"{_LOWER_IS_BETTER} Use left_alone_share.",
    "brier": f"{_LOWER_IS_BETTER} Use brier_gain.",
    "brier_base_rate": "is the same whatever the judge says. Use brier_gain.",
    "calibration_error": f"{_LOWER_IS_BETTER} The plan's max_calibration_error limits it.",
    "bias": "is best at 0, so a least value would reward a lenient judge. Use weighted_kappa.",
    "first_position": "is best at 0.5. Use consistent.",
    "unusable": f"{_LOWER_IS_BETTER} The plan's max_unusable_share limits it.",
    "cut": f"{_LOWER_IS_BETTER} The plan's max_cut_share limits it.",
    "changed": f"{_LOWER_IS_BETTER} The plan's max_changed_share limits it.",
}


def score_behind(name: str) -> str:
    """The name of the score that a bar, or a bar's figure, is about."""
    return name.removeprefix(AT_LEAST).removesuffix(LOW)


def takes_bar(scale: Scale, bar: str) -> bool:
    return score_behind(bar) in dict(_ranges(scale))


def refuse_idle_bars(bars: Iterable[str], scales: Sequence[Scale]) -> None:
    """Raises ``ValueError``. A bar that no criterion has would be met by every judge."""
    if idle := [bar for bar in bars if not any(takes_bar(scale, bar) for scale in scales)]:
        names = " or ".join(dict.fromkeys(scale.name for scale in scales))
        raise ValueError(f"at_least names {' and '.join(idle)}, which a {names} scale does not have. Remove it.")


def read_bars(given: Any) -> dict[str, float]:
    """Raises ``ValueError``, naming every bar that is wrong."""
    if not isinstance(given, Mapping):
        raise ValueError("give each score's name with its least value, such as left_alone_share = 0.8.")
    bars: dict[str, float] = {}
    faults = []
    for typed, value in _pairs(given):
        try:
            if (name := _name(typed)) in bars:
                raise ValueError(f"{name} is given twice. Keep one.")
            bars[name] = _value(name, value)
        except ValueError as error:
            faults.append(str(error))
    if faults:
        raise ValueError(" ".join(faults))
    return bars


def _pairs(given: Mapping[Any, Any]) -> Iterator[tuple[str, Any]]:
    """TOML reads an unquoted ``ac1.low`` as a table."""
    for name, value in given.items():
        if isinstance(value, Mapping) and value:
            yield from ((f"{name}.{end}", inner) for end, inner in value.items())
        else:
            yield str(name), value


def _name(typed: str) -> str:
    start, dot, end = typed.partition(".")
    score = next((one for one in (*SCORES, *_NO_BAR) if squash(one) == squash(start)), None)
    if score is None:
        remedy = suggest(start, SCORES) or f" The scores are {', '.join(SCORES)}."
        raise ValueError(f"{quote(start)} is not one of a judge's scores.{remedy}")
    if score in _NO_BAR:
        raise ValueError(f"{score} {_NO_BAR[score]}")
    if dot and not SCORES[score].has_interval:
        raise ValueError(f"{score} has no interval. Put the bar on the score itself.")
    if dot and f".{squash(end)}" != LOW:
        raise ValueError(f"{quote(typed)} is not known. Write {score}, or {score}{LOW} for its interval's lower end.")
    return score + LOW if dot else score


def _value(name: str, value: Any) -> float:
    least = SCORES[score_behind(name)].least
    try:
        if least <= (number := float(str(value))) <= 1:
            return number
    except ValueError:
        pass
    raise ValueError(f"{name} is {quote(str(value))}. Give a number from {least:g} to 1, such as 0.8.")


Bars = Annotated[dict[str, float], BeforeValidator(read_bars)]
