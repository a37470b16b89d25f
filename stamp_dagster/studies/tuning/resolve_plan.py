"""Warns of what would weaken a split volume's test, while it can still be mended."""

from collections import defaultdict
from collections.abc import Iterator

from stamp_dagster.core.volume import Volume
from stamp_dagster.core.words import counted, listed
from stamp_dagster.formats.folder import Folder
from stamp_dagster.record.used_labels import also_among
from stamp_dagster.studies.intake.plan import IntakeStudy
from stamp_dagster.studies.intake.reuse import known_as

MOST_VERSIONS = 2
"""The chosen one, and the one that it is to replace."""


def resolve(volume: Volume[IntakeStudy], folder: Folder) -> IntakeStudy:
    if volume.study.plan.split and not folder.problems.found:
        for warning in _weaknesses(volume):
            folder.problems.warn(folder.where, warning)
    return volume.study


def _weaknesses(volume: Volume[IntakeStudy]) -> Iterator[str]:
    test = volume.is_test
    if copies := int(also_among(volume.draws[~test], volume.draws[test]).sum()):
        yield (
            f"the test items hold the same text as {counted(copies, 'dev draw')}, so scoring a judge on the dev items "
            "leaves its test exploratory. Give draws with the same question one item_id."
        )
    versions = defaultdict(list)
    for judge in volume.study.roster:
        for identity in known_as(volume.study, judge):
            versions[identity].append(judge)
    if len(most := max(versions.values(), key=len, default=[])) > MOST_VERSIONS:
        yield (
            f"{listed(most)} are versions of one judge. On the test items each is one more chance of a lucky pass, "
            "so choose between them on the dev items."
        )
