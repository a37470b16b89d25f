"""The scales, one module each."""

from stamp_dagster.core.scale import Scale
from stamp_dagster.scales.pass_fail import PASS_FAIL

SCALES: dict[str, Scale] = {scale.name: scale for scale in (PASS_FAIL,)}


def scale_named(name: str = PASS_FAIL.name) -> Scale:
    """With no name, the scale of a volume whose plan names none."""
    return SCALES[name]
