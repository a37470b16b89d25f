"""Volumes with criteria, scored without Dagster."""

from stamp_dagster.formats.lengths import as_stored
from stamp_dagster.pipeline import read_volume
from stamp_dagster.studies.intake.evidence import Evidence
from stamp_dagster.studies.intake.shadow import shadow_figures
from stamp_dagster.studies.labelling.labellers import labeller_figures
from tests.support import write_volume

SCORE = 'scale = "score"\nlow = 1\nhigh = 5\n'
CHOICE = 'scale = "choice"\noptions = ["warm", "neutral", "cold"]\n'
PAIR = 'scale = "pair"\n'


def figures_in(workspace, name="v"):
    volume = as_stored(read_volume(workspace, name))
    evidence = Evidence(volume.draws, volume.labels, volume.gradings)
    shadow = shadow_figures(volume.study, evidence)
    return shadow | labeller_figures(volume.study, evidence, shadow)


def one_criterion(workspace, scale, labels, judges, *, more="", draws=None, chances=None):
    """Criterion ``c``'s figures. Each rater has a value a draw; a judge's may be one for each order. None is no row."""
    labels = labels if isinstance(labels, dict) else {"ref": labels}
    ids = range(len(next(iter(labels.values()))))
    write_volume(
        workspace.root,
        "v",
        plan=f"[criteria.c]\n{scale}[intake]\nresamples = 1000\n{more}",
        draws=[{"draw_id": i, "item_id": i, **{key: column[i] for key, column in (draws or {}).items()}} for i in ids],
        labels=[
            {"draw_id": i, "labeller": name, "verdict": said[i], "selection_probability": chances and chances[i]}
            for name, said in labels.items()
            for i in ids
            if said[i] is not None
        ],
        gradings=[
            {"draw_id": i, "judge": name, "swapped": bool(swapped), "verdict": value}
            for name, said in judges.items()
            for i in ids
            for swapped, value in enumerate(said[i] if isinstance(said[i], tuple) else [said[i]])
            if value is not None
        ],
    )
    figures = figures_in(workspace)
    return {name.removeprefix("criteria/c/"): one for name, one in figures.items() if name.startswith("criteria/c/")}
