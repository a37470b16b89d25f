"""The judges in order of their deciding score."""

from stamp_dagster.core.figures import Figures
from stamp_dagster.core.scale import Scale

MOST_PAIRED = 6
"""Pairs grow as the square of a roster, so past this rank a judge is set against the first alone."""


def ranked(judges: tuple[str, ...], scale: Scale, figures: Figures) -> list[str]:
    """Those that have a deciding score, the highest first."""
    scores = {judge: figures[f"intake/{judge}/{scale.deciding.name}"] for judge in judges}
    return sorted((judge for judge in judges if scores[judge].value is not None), key=lambda one: -scores[one].number)
