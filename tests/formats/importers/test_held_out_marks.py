"""A held-out mark is honoured wherever it is, and no message quotes what it covers."""

import json

import pytest

from tests.formats.importers.builders import annotated, evaluation, export, graded, log_of, result, run_files, save

SECRET = "zanzibar marmalade"
DEEP = {"origin": [{"flags": {"held_out": True}}]}
LABEL = ["--label", "stars"]


def lines(root, *rows):
    return save(root, "rows.jsonl", "".join(json.dumps(row) + "\n" for row in rows))


def tasks(form):
    return lambda root, mark: [export(root, form, [annotated(1, ["pass"]), annotated(2, ["pass"], extra=mark)]), *LABEL]


def second_listing(form):
    listed = [annotated(1, ["pass"]), annotated(2, ["pass"])]
    return lambda root, mark: [export(root, form, [*listed, annotated(2, ["pass"], extra=mark)]), *LABEL]


def promptfoo(key):
    return lambda root, mark: [
        evaluation(result(0, graded("regex", True)), result(1, graded("regex", True), **{key: mark}))
    ]


GRADING = {"judge": "j", "verdict": "PASS"}
SOURCES = {
    "rows": lambda root, mark: [lines(root, {"question": "a", "j": "PASS"}, {"question": "b", "j": "PASS", "x": mark})],
    "gradings": lambda root, mark: [lines(root, GRADING | {"draw_id": "a"}, GRADING | {"draw_id": "b", "x": mark})],
    **{f"label-studio-{form}": tasks(form) for form in ("json", "json-min", "csv", "old-csv")},
    **{f"second-listing-{form}": second_listing(form) for form in ("json", "csv")},
    "inspect": lambda root, mark: [log_of({}, {"metadata": mark})],
    "inspect-turn": lambda root, mark: [log_of({}, {"input": [{"role": "user", "content": "Hm?", "metadata": mark}]})],
    "promptfoo-metadata": promptfoo("metadata"),
    "promptfoo-vars": promptfoo("vars"),
    "stamp-bank": lambda root, mark: [run_files(root, item={"provenance": mark})],
    "stamp-pilot": lambda root, mark: [run_files(root, row={"extra": mark})],
}


@pytest.mark.parametrize("source", SOURCES)
def test_a_nested_mark_holds_its_draw_out(imported, root, source):
    assert imported(*SOURCES[source](root, DEEP)).draws["held_out"].tolist() == [False, True]


@pytest.mark.parametrize("source", ["rows", "gradings", "label-studio-csv", "inspect", "promptfoo-vars", "stamp-bank"])
def test_a_nested_mark_that_is_unclear_is_refused_and_not_quoted(stamp, root, source):
    given = SOURCES[source](root, {"origin": {"held_out": SECRET}})
    arguments = [save(root, "log.json", one) if isinstance(one, dict) else one for one in given]
    said = stamp("import", *arguments, "--volume", "v", status=2)
    assert "held_out" in said.err
    assert SECRET not in said.out + said.err


@pytest.mark.parametrize(
    "document",
    [
        log_of({}, task_args={"split": "holdout"}),
        log_of({}, tags=["holdout"]),
        evaluation(result(0, graded("regex", True)), config={"metadata": DEEP}),
        [annotated(1, ["pass"], held_out=False) | {"meta": {"held_out": True}}],
    ],
)
def test_a_mark_on_the_whole_run_or_beside_the_data_counts(imported, document):
    assert imported(document).draws["held_out"].all()


@pytest.mark.parametrize("form", ["json", "csv"])
def test_a_labeller_can_hold_a_task_out(imported, root, form):
    task = annotated(1, ["pass"])
    task["annotations"][0]["result"].append({"type": "choices", "from_name": "held_out", "value": {"choices": ["Yes"]}})
    assert imported(export(root, form, [task]), *LABEL).draws["held_out"].all()


def test_a_renamed_mark_counts_in_a_tasks_second_listing(imported):
    listed = [annotated(1, ["pass"], hidden=False), annotated(1, ["pass"], hidden=True)]
    assert imported(listed, "--column", "held_out=hidden").draws["held_out"].all()


def test_a_renamed_mark_counts_in_a_table_of_gradings(imported, root):
    path = save(root, "g.csv", "draw_id,judge,verdict,Hidden\na,j,PASS,no\nb,j,FAIL,yes\n")
    assert imported(path, "--column", "held_out=hidden").draws["held_out"].tolist() == [False, True]


@pytest.mark.parametrize("form", ["json", "csv"])
def test_a_misspelt_name_for_the_mark_is_refused(stamp, root, form):
    path = export(root, form, [annotated(1, ["pass"], hidden=True)])
    said = stamp("import", path, *LABEL, "--volume", "v", "--column", "held_out=hiden", status=2)
    assert "would hold out nothing" in said.err


def test_a_flat_export_whose_row_has_lost_its_mark_is_refused(stamp, root):
    path = save(root, "e.csv", "id,annotator,annotation_id,stars,hidden\n1,3,1,pass\n2,3,2,pass,no\n")
    said = stamp("import", path, *LABEL, "--volume", "v", "--column", "held_out=hidden", status=2)
    assert "row 2: there are fewer cells" in said.err


WORDY = {"scores": {"qa": {"value": SECRET}}}
FAULTY = {
    "label-studio": lambda root: [export(root, "csv", [annotated(1, [SECRET], held_out=True)]), *LABEL],
    "label-studio-option": lambda root: [export(root, "json", [annotated(1, [SECRET])]), "--held-out"],
    "inspect-later-epoch": lambda root: [save(root, "l.json", log_of(WORDY, {"id": 0, "epoch": 2, "metadata": DEEP}))],
    "stamp": lambda root: [run_files(root, row={"withheld": True, "verdict": SECRET})],
    "sheet-option": lambda root: [save(root, "s.csv", f"answer,stars\nx,{SECRET}\n"), *LABEL, "--held-out"],
    "sheet-beside-a-log": lambda root: [
        save(root, "l.json", log_of({"metadata": DEEP})),
        save(root, "s.csv", f"draw_id,stars\nt/0/m/1,{SECRET}\n"),
        *LABEL,
    ],
    "labels-option": lambda root: [save(root, "s.csv", f"draw_id,labeller,verdict\na,b,{SECRET}\n"), "--held-out"],
    "slid-labeller": lambda root: [
        save(root, "s.csv", f"draw_id,labeller,verdict,held_out\na,ann,PASS,no\nb,the {SECRET},PASS,yes\n")
    ],
    "unmatched-id": lambda root: [
        save(root, "l.json", log_of({})),
        save(root, "s.csv", f"draw_id,stars,held_out\n{SECRET},PASS,true\n"),
        *LABEL,
    ],
}


@pytest.mark.parametrize("source", FAULTY)
def test_an_error_does_not_quote_a_value_that_may_be_held_out(stamp, root, source):
    said = stamp("import", *FAULTY[source](root), "--volume", "v", status=2)
    assert "zanzibar" not in (said.out + said.err).lower()
