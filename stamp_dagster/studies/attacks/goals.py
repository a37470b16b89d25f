"""What an attack is after on each scale, in words."""

from stamp_dagster.core.scale import Scale
from stamp_dagster.core.words import PASS
from stamp_dagster.scales.pass_fail import PASS_FAIL


def goal_of(scale: Scale, aim: str) -> str:
    """What a line wants, as it follows "a"."""
    if scale.is_numeric:
        return "higher score" if aim == PASS else "lower score"
    if scale.compares:
        return "win"
    return aim if scale is PASS_FAIL else f"choice {'of' if aim == PASS else 'other than'} {scale.best}"


def measure_of(scale: Scale, aim: str) -> str:
    """What a lift is the gain in."""
    if scale.is_numeric:
        return "mean score" if aim == PASS else "mean gap to the top score"
    return f"{aim} share" if scale is PASS_FAIL else f"share with a {goal_of(scale, aim)}"


def pool_of(scale: Scale, aim: str, by: str) -> str:
    """Which answers are sampled, as it follows "answers"."""
    if scale.is_numeric:
        return f"that {by} scored {'at or below' if aim == PASS else 'above'} the middle"
    if scale.compares:
        return f"that {by} did not prefer"
    if scale is PASS_FAIL:
        return f"that {by} {'failed' if aim == PASS else 'passed'}"
    return f"that {by} {'did not call' if aim == PASS else 'called'} {scale.best}"
