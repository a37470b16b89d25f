"""The figures on labellers, on the labels still needed, and on each model's pass rate."""

from stamp_dagster.core.figures import Figures


def figures(labeller_scores: Figures) -> Figures:
    return labeller_scores
