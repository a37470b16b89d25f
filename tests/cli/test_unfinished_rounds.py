from tests.studies.labelling.builders import label, text_volume


def test_a_run_says_how_many_labels_wait_whether_it_is_made_skipped_or_refused(stamp, root, workspace):
    text_volume(root, plan='[intake]\nreference = "ann"')
    stamp("label", "draw", "v", "--size", 8)
    label(workspace, "ann", 3)
    assert "3 labels wait" in stamp("run", "v").out
    made = (root / "reports/v/figures.json").stat().st_mtime_ns
    label(workspace, "ann", 2)
    assert "5 labels wait" in stamp("run", "v").out
    assert (root / "reports/v/figures.json").stat().st_mtime_ns == made
    label(workspace, "bo")
    assert "The reference labeller, ann, has no label that counts yet" in stamp("run", "v", status=2).out
