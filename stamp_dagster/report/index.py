"""Writes ``reports/index.html``: every volume, each judge's history and seat, the corrections and drift checks."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from stamp_dagster.core.disk import write_text
from stamp_dagster.core.seats import SeatEntry
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.words import counted
from stamp_dagster.record.drift_checks import Alarm, DriftCheck, read_checks, standing_alarms
from stamp_dagster.record.register import Entry, Register
from stamp_dagster.record.seat_rules import decision_on, holders
from stamp_dagster.record.seats import read_seats
from stamp_dagster.report.blocks import Block, Folded, ReportSection, anchor
from stamp_dagster.report.layout import fill
from stamp_dagster.report.summaries import EntryMaker, Summary, TrialSummary, summaries
from stamp_dagster.report.tables import Cell, Table, with_warnings
from stamp_dagster.report.terms import Glossary

_DID = {"give": "given", "review": "reviewed", "keep": "kept", "remove": "removed", "failed_trial": "trial failed"}


class _Publication(BaseModel):
    published_at: str
    by: str


@dataclass(frozen=True)
class _Edition:
    """A volume as it was published, or as it was last run."""

    volume: str
    address: str
    summary: Summary | None
    published: _Publication | None = None

    @property
    def day(self) -> str:
        return self.published.published_at[:10] if self.published else self.summary.sealed_at if self.summary else ""

    @property
    def standing(self) -> str:
        if not self.summary:
            return "can't be read"
        if self.published:
            return f"published {self.day}"
        return "incomplete" if not self.summary.complete else f"draft, sealed {self.day}" if self.day else "draft"


History = list[tuple[_Edition, TrialSummary]]


def write_index(workspace: Workspace, entries_of: EntryMaker) -> None:
    workspace.scratch.mkdir(parents=True, exist_ok=True)
    with FileLock(workspace.scratch / "index.lock"):  # Or the slower of two runs would write the older list.
        editions = _editions(workspace, entries_of)
        seats = read_seats(workspace)
        corrections = Register(workspace.record / "corrections.jsonl").read()
        histories: dict[str, History] = {entry.judge: [] for entry in seats}
        for edition in editions:
            for trial in edition.summary.trials if edition.summary else ():
                histories.setdefault(trial.judge, []).append((edition, trial))
        histories = dict(sorted(histories.items(), key=lambda pair: pair[0].casefold()))
        alarms = standing_alarms(workspace)
        sections = [
            ReportSection("volumes", "Volumes", [_volumes(editions, corrections)], "Volumes"),
            ReportSection("corrections", "Corrections and changes", [_corrections(corrections)], "Corrections"),
            ReportSection("judges", "Judges", _judges(histories, seats, alarms), "Judges"),
            *_drift_checks(read_checks(workspace)),
        ]
        volumes = len({one.volume for one in editions})
        published = sum(bool(one.published) for one in editions)
        lead = f"{counted(volumes, 'volume')}, {published:,} published. {counted(len(histories), 'judge')}."
        lead = " ".join([lead, *map(str, alarms.values())])
        glossary = Glossary()
        terms = {section.name: glossary.new_in([section]) for section in sections}
        write_text(workspace.reports / "index.html", fill("index.html", sections=sections, lead=lead, terms=terms))


def _editions(workspace: Workspace, entries_of: EntryMaker) -> list[_Edition]:
    """Oldest first. A published volume's draft is listed too only if it has come to differ."""
    volumes = workspace.volumes()  # A deleted volume's report stays on disk, but is no longer a draft of anything.
    drafts = [folder for folder in _reports_in(workspace.reports) if folder.name in volumes]
    frozen = _reports_in(workspace.record / "published")
    found = summaries(workspace, [*drafts, *frozen], entries_of)
    editions = []
    for folder in frozen:
        publication = _publication(folder)
        address = f"../record/published/{quote(folder.name)}/index.html"
        editions.append(_Edition(folder.name, address, found[folder] if publication else None, publication))
    published = {one.volume: one.summary for one in editions if one.summary}
    editions += [
        _Edition(folder.name, f"{quote(folder.name)}/index.html", found[folder])
        for folder in drafts
        if folder.name not in published or published[folder.name] != found[folder]
    ]
    return sorted(editions, key=lambda one: (one.day or "9999", one.volume))


def _reports_in(folder: Path) -> list[Path]:
    return sorted(path.parent for path in folder.glob("*/figures.json") if not path.parent.name.startswith("."))


def _publication(folder: Path) -> _Publication | None:
    try:
        return _Publication.model_validate_json((folder / "manifest.json").read_bytes())
    except (FileNotFoundError, ValidationError):
        return None


def _volumes(editions: list[_Edition], corrections: list[Entry]) -> Table | str:
    subjects = defaultdict(set)
    for entry in corrections:
        subjects[entry["volume"]].add(entry["subject"])
    rows = [
        [
            Cell(one.volume, link=one.address),
            one.summary.title if one.summary else "",
            f"{one.standing} by {one.published.by}" if one.published else one.standing,
            one.summary.conclusion if one.summary else "Its figures or its manifest are damaged, or too new.",
            Cell(f"{n:,} noted", link="#corrections") if (n := len(subjects[one.volume])) else "none",
        ]
        for one in editions
    ]
    headers = ["Volume", "Title", "Standing", "Outcome", "Corrections"]
    note = "A published volume never changes. A draft is rewritten by each run."
    table = Table.of("volumes", "Every volume, oldest first", headers, rows, note)
    warnings = [one.summary.warning if one.summary else "" for one in editions]
    return with_warnings(table, warnings, headers.index("Corrections")) if rows else "No volume has been run."


def _corrections(entries: list[Entry]) -> Table | str:
    now = {entry["subject"]: entry["status"] for entry in entries}
    rows = []
    for entry in reversed(entries):
        latest = now[entry["subject"]]
        status = latest if entry["status"] == latest else f"{entry['status']}; now {latest}"
        told = [entry[key] or "" for key in ("kind", "volume", "subject", "what", "by")]
        rows.append([entry["at"][:10], *told, status])
    headers = ["Date", "Kind", "Volume", "Subject", "What happened", "By", "Status"]
    note = "The register only grows: a later entry on the same subject gives its new status."
    return Table.of("corrections", "The register, newest first", headers, rows, note) if rows else "None is recorded."


def _drift_checks(checks: list[DriftCheck]) -> list[ReportSection]:
    rows = [
        [check.at[:10], own.judge, check.volume, own.outcome, own.findings()]
        for check in reversed(checks)
        for own in check.judges
    ]
    note = "A check asks a judge again about labelled draws, and sets its verdicts against those of its trial."
    table = Table.of("drift", "Every check, newest first", ["Date", "Judge", "Volume", "Outcome", "Found"], rows, note)
    return [ReportSection("drift", "Drift checks", [table], "Drift")] if rows else []


def _judges(histories: dict[str, History], entries: list[SeatEntry], alarms: dict[str, Alarm]) -> list[Block]:
    if not histories:
        return ["No judge has been tried."]
    seats = holders(entries)
    rows = []
    for judge, history in histories.items():
        outcomes = list({edition.volume: trial.outcome for edition, trial in reversed(history)}.values())
        rows.append(
            [
                Cell(judge, link=f"#table-history-{judge}" if history else None),
                _seat(judge, history, entries) + "; needs a decision on a drift alarm" * (judge in alarms),
                seats[judge].review_due if judge in seats else "",
                *(outcomes.count(word) for word in ("passed", "failed", "undecided")),
            ]
        )
    headers = ["Judge", "Seat", "Review due", "Passed", "Failed", "Undecided"]
    warnings = [
        "; ".join(dict.fromkeys(f"{trial.warning} in {edition.volume}" for edition, trial in history if trial.warning))
        for history in histories.values()
    ]
    blocks: list[Block] = [with_warnings(Table.of("seats", "Seats, and trials so far", headers, rows), warnings)]
    blocks += [_history(judge, history) for judge, history in histories.items() if history]
    if entries:
        texts = [[one.at[:10], one.judge, _DID[one.action], one.volume or "", one.by, one.why] for one in entries]
        headers = ["Date", "Judge", "Seat", "Volume", "By", "Why"]
        blocks.append(Folded(Table.of("seat-register", "The register of seats", headers, texts)))
    return blocks


def _seat(judge: str, history: History, entries: list[SeatEntry]) -> str:
    own = [entry for entry in entries if entry.judge == judge]
    declared = [(edition, trial) for edition, trial in history if trial.role != "candidate"]
    moves = [entry for entry in own if entry.action != "failed_trial"]
    if seat := holders(own).get(judge):
        text = f"seated; {_DID[seat.first.action]} {seat.first.at[:10]}"
    elif moves and moves[-1].action == "remove":
        return f"removed {moves[-1].at[:10]}"
    elif declared:
        text = "seated by a plan"
    else:
        return "none"
    waiting = [e.volume for e, trial in declared if trial.outcome == "failed" and not decision_on(own, judge, e.volume)]
    return f"{text}; needs a decision on {waiting[-1]}" if waiting else text


def _history(judge: str, history: History) -> Table:
    rows = []
    for edition, trial in history:
        mark = "†" * trial.exploratory
        rows.append(
            [
                Cell(edition.volume, link=f"{edition.address}#{trial.section}"),
                trial.outcome + mark,
                Cell(trial.accuracy + mark, link=f"{edition.address}#{anchor(trial.accuracy_id)}"),
                trial.caught,
                trial.role,
                edition.standing,
                trial.model,
            ]
        )
    score = "Score" if any(trial.by_criteria for _, trial in history) else "Balanced accuracy"
    headers = ["Volume", "Outcome", score, "Caught", "Role", "Standing", "Model"]
    note = "† Exploratory." * any(trial.exploratory for _, trial in history)
    table = Table.of(f"history-{judge}", f"{judge}, volume by volume", headers, rows, note)
    return with_warnings(table, [trial.warning for _, trial in history], headers.index(score))
