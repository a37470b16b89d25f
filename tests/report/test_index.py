import json

from stamp_dagster.core.disk import write_text
from stamp_dagster.publishing.pages import write_index, write_report
from stamp_dagster.record.register import Register
from stamp_dagster.record.seats import seat_register
from tests.report.builders import made_up, rows_of, soup


def put(workspace, results, published_at=None):
    folder = workspace.record / "published" if published_at else workspace.reports
    (workspace.assets / results.volume).mkdir(exist_ok=True)
    write_text(folder / results.volume / "figures.json", results.to_json())
    if published_at:
        write_text(folder / results.volume / "manifest.json", json.dumps({"published_at": published_at, "by": "Ed"}))


def index(workspace):
    write_index(workspace)
    return soup((workspace.reports / "index.html").read_text())


def test_a_judges_history_seat_and_corrections_stand_beside_the_volumes(workspace):
    spring, _ = made_up(volume="spring")
    put(workspace, spring, "2026-04-01T10:00:00+00:00")
    put(workspace, spring)
    put(workspace, made_up(volume="autumn", labelled=6)[0])
    given = {"action": "give", "judge": "j", "by": "Ed", "why": "It passed.", "at": "2026-04-02T09:00:00+00:00"}
    seat_register(workspace).append(given | {"volume": "spring", "review_due": "2026-06-30"})
    note = {"by": "Ed", "kind": "correction", "volume": "spring", "subject": "<b>A label</b>", "what": "Wrong."}
    Register(workspace.record / "corrections.jsonl").append(note | {"status": "open"}, note | {"status": "fixed"})
    page = index(workspace)
    assert [(row["Volume"], row["Standing"], row["Corrections"]) for row in rows_of(page, "volumes")] == [
        ("spring", "published 2026-04-01 by Ed", "1 noted"),
        ("autumn", "draft", "none"),
    ]
    assert [row["Outcome"] for row in rows_of(page, "history-j")] == ["passed†", "undecided†"]
    assert page.find("a", href="../record/published/spring/index.html#intake/j/balanced_accuracy")
    seat = list(rows_of(page, "seats")[0].values())
    assert seat == ["j", "seated; given 2026-04-02", "2026-06-30", "1", "0", "1", "low agreement in spring"]
    statuses = [(row["Subject"], row["Status"]) for row in rows_of(page, "corrections")]
    assert statuses == [("<b>A label</b>", "fixed"), ("<b>A label</b>", "open; now fixed")]

    seat_register(workspace).append(given | {"action": "remove", "at": "2026-05-01T09:00:00+00:00"})
    assert list(rows_of(index(workspace), "seats")[0].values())[1:3] == ["removed 2026-05-01", ""]


def test_a_draft_that_has_moved_on_is_listed_beside_its_publication(workspace):
    results, _ = made_up()
    put(workspace, results, "2026-04-01")
    put(workspace, results)
    assert len(rows_of(index(workspace), "volumes")) == 1
    put(workspace, made_up(labelled=6)[0])
    assert [row["Outcome"] for row in rows_of(index(workspace), "volumes")] == ["j passes.", "j is undecided."]
    assert [row["Warning"][:24] for row in rows_of(index(workspace), "volumes")] == ["Though passing, j would ", ""]


def test_a_damaged_report_or_cache_does_not_stop_the_index(workspace):
    assert "No volume has been run." in index(workspace).text
    put(workspace, made_up()[0])
    (workspace.assets / "bad").mkdir()
    write_text(workspace.reports / "bad" / "figures.json", "{")
    write_text(workspace.scratch / "summaries.json", "[")
    assert [row["Standing"] for row in rows_of(index(workspace), "volumes")] == ["can't be read", "draft"]


def test_a_deleted_volume_leaves_the_index_unless_it_was_published(workspace):
    put(workspace, made_up(volume="kept")[0])
    put(workspace, made_up(volume="gone", judges=("lost",))[0])
    put(workspace, made_up(volume="spring")[0], "2026-04-01")
    put(workspace, made_up(volume="spring", labelled=6)[0])
    assert len(rows_of(index(workspace), "volumes")) == 4
    for name in ("gone", "spring"):
        (workspace.assets / name).rmdir()
    page = index(workspace)
    standings = [(row["Volume"], row["Standing"]) for row in rows_of(page, "volumes")]
    assert standings == [("spring", "published 2026-04-01 by Ed"), ("kept", "draft")]
    assert [row["Judge"] for row in rows_of(page, "seats")] == ["j"]
    assert (workspace.reports / "gone/figures.json").exists()


def test_drawing_a_report_and_the_index_writes_nothing_to_the_record(workspace):
    results, tables = made_up(seated=("j",))
    before = sorted(workspace.root.glob("record/**/*")), workspace.record.exists()
    write_report(results, workspace.reports / "v", tables)
    write_index(workspace)
    assert (sorted(workspace.root.glob("record/**/*")), workspace.record.exists()) == before
