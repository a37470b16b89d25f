"""A volume's record in the report: whether it is complete, its seals and its sources."""

from stamp_dagster.core.results import Results
from stamp_dagster.core.seals import Seal
from stamp_dagster.core.split import DEV, SplitInUse
from stamp_dagster.core.words import counted
from stamp_dagster.report.blocks import Block, Points, ReportSection
from stamp_dagster.report.opening import NextStep, Opening
from stamp_dagster.report.study_report import Material, StudyReport
from stamp_dagster.report.tables import Table


def about_seal(seal: Seal) -> str:
    signed = f", signed with key {seal.signer}" if seal.signer else ""
    text = f"{f'Amendment {seal.number}' if seal.number else 'Sealed'} by {seal.by} on {seal.at[:10]}{signed}."
    if seal.number:
        text += f" Changed: {'; '.join(seal.changes)}. Why: {seal.why.rstrip('.')}."
    return f"{text} In hand by then: {seal.seen}."


def about_split(split: SplitInUse) -> str:
    dev = counted(split.dev_items, "dev item")
    test = counted(split.test_items, "test item")
    if split.side == DEV:
        return f"Only the {dev} are used. The {test} stay unseen until the seal, and then they alone decide."
    return f"Only the {test} are used. The {dev} decide nothing."


def _opening(results: Results) -> Opening:
    owed = [] if results.complete else results.figures["run/owed"]["reasons"]
    text = " ".join(["Finish the run, which is incomplete.", *owed])
    finish = [NextStep(text, ("run", results.volume), urgent=True)] if owed else []
    sealed = [about_seal(seal) for seal in results.seals] or ["Exploratory: no plan was sealed in advance."]
    return Opening(next_steps=finish, basis=[about_split(results.split)] if results.split else [], standing=sealed)


def _record(material: Material) -> ReportSection:
    results = material.results
    seals = [f"{about_seal(seal)} Digest: {seal.digest}." for seal in results.seals]
    blocks: list[Block] = [
        Points.plain(seals) if seals else "No plan was sealed in advance, so there is no seal and no amendment.",
        results.credit,
        Table.of("sources", "Source files", ["File", "SHA-256"], results.sources.items()),
    ]
    return ReportSection("record", "Seals, amendments and sources", blocks, "Record")


REPORT = StudyReport(sections={210: _record}, opening=_opening)
