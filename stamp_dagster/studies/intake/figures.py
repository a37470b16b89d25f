"""The intake's figures."""

from stamp_dagster.core.figures import Figures


def figures(shadow_scores: Figures, trial: Figures) -> Figures:
    """An outcome after step five takes the place of step four's."""
    return shadow_scores | trial
