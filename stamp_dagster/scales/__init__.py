"""The scales, one module each. Each but PASS and FAIL is found by its name, and calls its class ``SCALE``."""

from collections.abc import Mapping
from functools import cache
from importlib import import_module

from stamp_dagster.core.criterion import Criterion
from stamp_dagster.core.criterion_settings import CriterionSettings
from stamp_dagster.core.scale import Scale
from stamp_dagster.scales.pass_fail import PASS_FAIL

UNNAMED = Criterion("", PASS_FAIL)
"""The criterion of a plan that names none."""


@cache
def scale_of(settings: CriterionSettings) -> Scale:
    if settings.scale == PASS_FAIL.name:
        return PASS_FAIL
    scale: Scale = import_module(f"{__name__}.{settings.scale.replace('-', '_')}").SCALE(settings)
    return scale


def criteria_of(settings: Mapping[str, CriterionSettings]) -> tuple[Criterion, ...]:
    return tuple(Criterion(name, scale_of(one), one.text) for name, one in settings.items()) or (UNNAMED,)


def every_scale() -> list[Scale]:
    """One of each kind, for what does not depend on its ends or its options."""
    others = ({"scale": "score", "low": 1, "high": 5}, {"scale": "choice", "options": ["a", "b"]}, {"scale": "pair"})
    return [PASS_FAIL, *(scale_of(CriterionSettings.model_validate(one)) for one in others)]
