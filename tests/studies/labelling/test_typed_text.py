"""Nothing that a labeller typed is lost, and no key does what they did not see."""

import json

from stamp_dagster.pipeline import read_volume
from stamp_dagster.record.rounds import label_record
from tests.studies.labelling.builders import (
    app_of,
    correct,
    filled,
    label,
    labels_of,
    notes,
    press,
    read,
    rows,
    served_here,
    session_of,
    text_volume,
    verdicts,
)
from tests.support import free_port, write_csv


def write(tab, note):
    tab.keyboard.press("n")
    tab.keyboard.insert_text(note)
    tab.keyboard.press("Escape")


def test_a_note_outlives_an_undo_a_reload_an_old_tab_and_a_stopped_server(stamp, workspace, sent, tab):
    port, long = free_port(), "pasted " * 2000 + "to its end"
    with served_here(workspace, port) as url:
        tab.goto(url)
        press(tab, "p")
        write(tab, "before the undo")
        press(tab, "z")
        assert "no label: before the undo" in notes(stamp)
        press(tab, "p")
        assert tab.input_value("textarea") == "before the undo"
        press(tab, "p")

        write(tab, long)
        tab.reload()
        assert tab.input_value("textarea") == long
        label(workspace, "ann", 1, verdict=lambda _: "FAIL")
        press(tab, "u")
        assert f"FAIL: {long}" in notes(stamp)

        answer = tab.inner_text("#answer")
        write(tab, "while it was down")
    tab.clock.run_for(1000)
    tab.keyboard.press("f")
    assert f"--port {port}" in tab.wait_for_selector("#unreachable").inner_text()
    assert tab.input_value("textarea") == "while it was down"
    with served_here(workspace, port):
        press(tab, "f")
        assert tab.inner_text("h1") == "Not saved"
        press(tab, "Enter")
        assert (tab.inner_text("#answer"), tab.input_value("textarea")) == (answer, "while it was down")
    assert "no label: while it was down" in notes(stamp)
    assert verdicts(workspace) == ["PASS", "PASS", "FAIL"]
    assert not tab.refused


def test_a_double_press_acts_once_and_undo_names_a_label_of_the_page(stamp, root, workspace, sent, tab):
    with served_here(workspace, free_port()) as url:
        tab.goto(url)
        first = tab.inner_text("#answer")
        press(tab, "p")
        second = tab.inner_text("#answer")
        for key in "pf":
            tab.keyboard.press(key)
        tab.click("button.pass", force=True)
        press(tab, "u")
        assert verdicts(workspace) == ["PASS", "UNSURE"]
        assert f"UNSURE on {second}" in tab.inner_text("#undoes")

        write_csv(sent, [row | {"verdict": "FAIL"} for row in read(sent) if row["answer"] == second])
        stamp("label", "import", "v", sent, "--correct")
        press(tab, "z")
        tab.keyboard.press("z")
        tab.wait_for_load_state("networkidle")
        assert verdicts(workspace) == ["PASS", "FAIL"]
        assert f"PASS on {first}" in tab.inner_text("#undoes")
        press(tab, "z")
        assert (tab.inner_text("#answer"), verdicts(workspace)) == (first, ["FAIL"])
        assert tab.is_disabled("[aria-keyshortcuts=z]")


def test_undo_leaves_a_correction_made_by_sheet(stamp, workspace, sent):
    last = label(workspace, "ann")[-1]
    correct(stamp, sent, **{f"d{int(last[-2:])}": "UNSURE"})
    assert session_of(workspace, "ann").undo(last) is None
    assert labels_of(workspace, "ann").loc[last, "verdict"] == "UNSURE"


def test_a_label_that_does_not_say_where_it_was_made_is_undone_only_if_no_sheet_held_its_draw(stamp, workspace, sent):
    stamp("label", "draw", "v", "--size", 2)
    *_, on_a_sheet, one, other = label(workspace, "ann")
    path = label_record(workspace, "v").events.register.path
    entries = [{k: v for k, v in json.loads(line).items() if k != "via"} for line in path.read_text().splitlines()]
    path.write_text("".join(json.dumps(entry) + "\n" for entry in entries))
    session = session_of(workspace, "ann")
    assert [bool(session.undo(draw)) for draw in (other, one, on_a_sheet)] == [True, True, False]


def test_a_sheets_notes_are_kept_beside_a_blank_verdict_and_through_a_correction(stamp, root, sent):
    blank, noted, *_ = read(sent)
    write_csv(sent, [blank | {"note": "cannot tell"}, noted | {"verdict": "FAIL", "note": "wrong year"}])
    stamp("label", "import", "v", sent)
    record = (root / "record/labels/v/labels.jsonl").read_bytes()
    stamp("label", "import", "v", sent)
    assert (root / "record/labels/v/labels.jsonl").read_bytes() == record
    write_csv(sent, [noted | {"verdict": "PASS"}])
    stamp("label", "import", "v", sent, "--correct")
    assert "no label: cannot tell" in notes(stamp)
    assert "PASS (written with FAIL): wrong year" in notes(stamp)


def test_a_later_note_replaces_no_note_and_changes_no_label(stamp, workspace, sent):
    back, sources = filled(sent), []
    for note in ("first thought", "second thought"):
        write_csv(sent, [back[0] | {"note": note}, *back[1:]])
        stamp("label", "import", "v", sent)
        sources.append(read_volume(workspace, "v").study.sources)
    assert sources[0] == sources[1]
    assert notes(stamp).count("thought") == 2


def test_the_note_of_an_undone_label_and_of_a_draw_that_changed_is_kept(stamp, root, workspace, sent):
    session, gone = session_of(workspace, "ann"), read(sent)[-1]
    draw = session.batches()[0].left[0]
    session.label(draw, "FAIL", "taken back")
    session.undo(draw)
    text_volume(root, [row | {"answer": "New."} if row["answer"] == gone["answer"] else row for row in rows()])
    write_csv(sent, [gone | {"verdict": "PASS", "note": "on the old text"}])
    stamp("label", "import", "v", sent)
    assert all(note in notes(stamp) for note in ("taken back", "on the old text"))


def test_a_column_that_the_labeller_added_is_named_as_not_recorded(stamp, sent):
    write_csv(sent, [row | {"my comments": "odd", "spare": ""} for row in filled(sent)])
    said = stamp("label", "import", "v", sent).out
    assert ("'my comments' is not recorded" in said, said.count("not recorded")) == (True, 1)


def test_a_note_whose_draw_the_server_no_longer_has_is_kept(stamp, workspace, sent):
    app = app_of(workspace)
    app.config["WTF_CSRF_ENABLED"] = False
    assert app.test_client().post("/note", data={"draw": "unknown", "note": "an orphan"}).status_code == 303
    assert "an orphan" in notes(stamp)
