import copy

import pytest

from tests.formats.importers.builders import annotated, export, save

FORMS = ["json", "json-min", "csv", "old-csv"]


@pytest.mark.parametrize(
    ("form", "kind", "good", "bad"), [*((form, "rating", 5, 2) for form in FORMS), ("csv", "number", 4.5, 0)]
)
def test_each_export_gives_the_same_labels_from_a_score(imported, root, form, kind, good, bad):
    path = export(root, form, [annotated(1, good, kind), annotated(2, bad, kind)])
    labels = imported(path, "--label", "stars", "--pass-if", "stars>=4").labels
    assert labels == [["task-1", "annotator-3", "PASS"], ["task-2", "annotator-3", "FAIL"]]


@pytest.mark.parametrize("form", ["json", "csv"])
def test_each_export_gives_the_same_label_from_two_choices(imported, root, form):
    path = export(root, form, [annotated(1, ["Rude", "Wrong"])])
    assert imported(path, "--label", "stars", "--fail-word", "Rude and Wrong").labels[0][2] == "FAIL"


@pytest.mark.parametrize("reference", ["bo@example.org", "annotator-bo@example.org", "annotator-3"])
def test_an_annotators_address_is_not_in_the_volume(imported, root, reference):
    people = ["bo@example.org", "ann@example.org", "Ann@Example.org", 1]
    path = export(root, "csv", [annotated(number, ["pass"], by=who) for number, who in enumerate(people, 1)])
    volume = imported(path, "--label", "stars", "--reference", reference)
    assert [who for _, who, _ in volume.labels] == ["annotator-3", "annotator-2", "annotator-2", "annotator-1"]
    assert volume.study.reference == "annotator-3"
    assert "annotator-3 stands for bo@..." in volume.said
    assert "example" not in "".join(path.read_text().lower() for path in volume.folder.iterdir())


@pytest.mark.parametrize(
    ("text", "options", "judges"),
    [
        ("draw_id,labeller,verdict\na,Ann <ann@example.org>,PASS\n", [], []),
        (
            "ann@example.org,bo@example.org,m@2024\nPASS,FAIL,PASS\n",
            ["--label", "ann@example.org"],
            ["judge-1", "m-2024"],
        ),
    ],
)
def test_an_address_in_a_sheet_names_no_labeller_or_judge(imported, root, text, options, judges):
    volume = imported(save(root, "s.csv", text), *options)
    assert (volume.study.reference, list(volume.verdicts)) == ("annotator-1", judges)
    assert "example" not in "".join(path.read_text() for path in volume.folder.iterdir())


@pytest.mark.parametrize(
    ("form", "own_id", "second_id"),
    [("json", {}, 1), ("json", {}, 2), ("csv", {}, 2), ("json-min", {"draw_id": "task-1"}, 2)],
)
def test_a_task_that_is_listed_twice_is_counted_once(imported, root, form, own_id, second_id):
    task = annotated(1, ["fail"], **own_id)
    volume = imported(export(root, form, [task, task | {"id": second_id}]), "--label", "stars")
    assert (len(volume.draws), volume.labels) == (1, [["task-1", "annotator-3", "FAIL"]])
    assert "Nothing was left out" in volume.said


def test_a_second_listing_adds_its_own_annotations(imported):
    first, second = annotated(1, ["fail"]), annotated(1, ["pass"], by=4)
    volume = imported([first, second], "--reference", "annotator-3")
    assert volume.labels == [["task-1", "annotator-3", "FAIL"], ["task-1", "annotator-4", "PASS"]]
    assert "listed again, and counted once: 1" in volume.said


def test_two_draws_may_give_the_same_answer(imported):
    assert len(imported([annotated(number, ["pass"], prompt="Well?") for number in (1, 2)]).draws) == 2


@pytest.mark.parametrize("form", ["json", "csv"])
def test_one_id_for_two_answers_is_refused(stamp, root, form):
    path = export(root, form, [annotated(1, ["pass"]), annotated(1, ["fail"], response="No.")])
    assert "two different" in stamp("import", path, "--volume", "v", "--label", "stars", status=2).err


def test_another_field_and_a_column_of_verdicts_are_named_as_unused(imported):
    task = annotated(1, ["pass"], gpt="FAIL")
    marks = task["annotations"][0]["result"]
    marks.append(copy.deepcopy(marks[0]) | {"from_name": "tone"})
    said = imported([task], "--label", "stars").said
    assert "field 'tone'" in said
    assert "column 'gpt'" in said


def test_a_csv_that_a_spreadsheet_has_changed_is_still_an_export(imported, root):
    text = (
        "ID,Annotator,Annotation ID,Prompt,Stars,Lead Time\n 1, 3,7,Well?,pass,1\n 1, 3,8,Well?,fail,1\n2,All,15,,,2\n"
    )
    volume = imported(save(root, "e.csv", text), "--label", "stars")
    assert (len(volume.draws), volume.labels) == (1, [["task-1", "annotator-3", "FAIL"]])
    assert "neither a task's data nor a verdict: 1" in volume.said
