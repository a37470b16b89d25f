"""What the labels say beyond step four."""

from stamp_dagster.core.figures import Figures
from stamp_dagster.core.step import step
from stamp_dagster.core.tables import Rows
from stamp_dagster.studies.grading.tables import Attempts, Fit
from stamp_dagster.studies.intake.evidence import Evidence
from stamp_dagster.studies.labelling.labellers import labeller_figures
from stamp_dagster.studies.labelling.plan import LabellingStudy
from stamp_dagster.studies.volume.tables import Draws, Labels


@step("select", show=lambda labels: {"labellers": labels["labeller"].nunique()})
def labeller_scores(
    study: LabellingStudy,
    draws: Rows[Draws],
    labels: Rows[Labels],
    fit: Rows[Fit],
    gradings: Rows[Attempts],
    retries: Rows[Attempts],
    shadow_scores: Figures,
) -> Figures:
    """Labellers against each other and the judges, the labels still needed, and each model's rate and rank."""
    return labeller_figures(study, Evidence.of(study, draws, labels, fit, gradings, retries), shadow_scores)
