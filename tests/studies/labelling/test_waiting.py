from stamp_dagster.pipeline import read_volume
from stamp_dagster.studies.labelling.progress import waiting_lines
from tests.studies.labelling.builders import label, text_volume

ANN_DECIDES = '[intake]\nreference = "ann"'


def test_unfinished_rounds_and_adjudications_are_told_with_the_labels_that_wait(stamp, root, workspace):
    def said():
        return " ".join(waiting_lines(workspace, "v", read_volume))

    text_volume(root, plan=ANN_DECIDES)
    assert not said()
    stamp("label", "draw", "v", "--size", 12)
    assert "Nobody has begun round 1" in said()
    label(workspace, "ann", 5)
    assert "ann has 7 draws left to label, and 5 labels wait" in said()
    assert "The reference labeller, ann, has no label that counts yet" in said()
    label(workspace, "ann")
    label(workspace, "anm", 1)
    stamp("label", "withdraw", "v", "anm")
    assert not said()

    label(workspace, "bo", verdict=lambda _: "UNSURE")
    stamp("label", "adjudicate", "v", "ann", "bo", "--by", "settled")
    label(workspace, "settled", 2)
    stamp("label", "draw", "v", "--size", 4)
    label(workspace, "ann", 1)
    assert "settled has 10 draws left to label, and 2 labels wait" in said()
    assert "ann has 3 draws left to label, and 1 label waits" in said()
    assert "reference" not in said()
