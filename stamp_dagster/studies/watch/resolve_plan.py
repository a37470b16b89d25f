"""Resolves ``[watch]`` against a volume's judges."""

from stamp_dagster.core.errors import quote, suggest
from stamp_dagster.core.volume import Volume
from stamp_dagster.formats.folder import Folder
from stamp_dagster.studies.watch.plan import WatchStudy


def resolve(volume: Volume[WatchStudy], folder: Folder) -> WatchStudy:
    study = volume.study
    if (watch := study.plan.watch) is None:
        return study
    if not watch.judges:
        folder.problems.add(folder.plan_file, "[watch] names no judge. Name one, or remove the section.")
    for name in watch.judges:
        if name not in study.roster:
            remedy = suggest(name, study.roster) or " Name one that this volume has tried."
            folder.problems.add(folder.plan_file, f"[watch] names {quote(name)}, which is not on the roster.{remedy}")
        elif name not in study.live:
            what = f"[watch] names {quote(name)}, whose verdicts are recorded, so it can't be asked again. Take it out."
            folder.problems.add(folder.plan_file, what)
    return study
