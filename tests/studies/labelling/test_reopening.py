"""A settlement is used only while adjudicating again would give the same label."""

import pytest

from stamp_dagster.core.errors import InputError
from stamp_dagster.pipeline import read_volume
from tests.studies.intake.builders import SIGNED_OFF, WHO
from tests.studies.labelling.builders import correct, label, labels_of, rows, session_of, text_volume
from tests.support import WORDS, judge_file

ADJUDICATE = ("label", "adjudicate", "v", "ann", "bo", "--by", "settled")
PLAN = '[intake]\nreference = "settled"'


def in_table(root, draws=None, **people):
    """A letter for each of the first draws, and a space for no label."""
    labels = [
        {"draw_id": row["draw_id"], "labeller": name, "verdict": WORDS[letter]}
        for name, letters in people.items()
        for row, letter in zip(rows(), letters, strict=False)
        if letter != " "
    ]
    text_volume(root, draws, plan=PLAN, labels=labels)


def settled(workspace, name="settled"):
    verdicts = labels_of(workspace, name)["verdict"]
    return "".join(verdicts.get(row["draw_id"], " ")[0] for row in rows(5)).rstrip()


def warnings(workspace):
    return " ".join(read_volume(workspace, "v").study.warnings)


@pytest.fixture
def ruled(stamp, root, workspace):
    """They agree on two draws, and the other two are ruled FAIL."""
    in_table(root, ann="FPFF", bo="FPPP")
    stamp(*ADJUDICATE)
    label(workspace, "settled", verdict=lambda _: "FAIL")


def test_an_agreed_fail_that_both_correct_to_pass_is_reopened_until_they_are_adjudicated_again(stamp, root, workspace):
    text_volume(root, rows(4), plan=PLAN)
    stamp("label", "draw", "v", "--size", 4)
    for name in ("ann", "bo"):
        stamp("label", "export", "v", f"{name}.csv", "--by", name)
        label(workspace, name)
    stamp(*ADJUDICATE)
    assert settled(workspace) == "FPPP"
    said = [correct(stamp, root / f"{name}.csv", d0="PASS") for name in ("ann", "bo")]
    assert settled(workspace) == " PPP"
    for text in (warnings(workspace), stamp("label", "status", "v").out, *said):
        assert all(words in text for words in ("reopened", "draw-id-00", f"`stamp {' '.join(ADJUDICATE)}`"))
    stamp(*ADJUDICATE)
    assert (settled(workspace), "reopened" in warnings(workspace)) == ("PPPP", False)


@pytest.mark.parametrize(
    ("ann", "bo", "left", "said"),
    [
        pytest.param("PPFF", "FPPP", " PFF", "reopened", id="one leaves an agreement"),
        pytest.param("FPPF", "FPPP", "FP F", "reopened", id="both go against the ruling"),
        pytest.param("FPFP", "FPFF", "FPFF", "", id="both follow the ruling, or still differ"),
        pytest.param("PPFF", " PPP", " PFF", "reopened", id="one changes and the other is gone"),
        pytest.param("FPFF", " P P", "FPFF", "both of the labels", id="one is gone"),
        pytest.param("FPFFP", "FPPPP", "FPFF", "more draws", id="both label more"),
    ],
)
def test_a_change_reopens_only_what_it_contradicts(root, workspace, ruled, ann, bo, left, said):
    in_table(root, ann=ann, bo=bo)
    assert settled(workspace) == left
    found = [words for words in ("reopened", "both of the labels", "more draws") if words in warnings(workspace)]
    assert "".join(found) == said


def test_a_new_dispute_stays_out_until_it_is_ruled_on_and_a_held_out_draw_is_not_named(stamp, root, workspace, ruled):
    in_table(root, rows(d0={"held_out": "yes"}), ann="PPFF", bo="FPPP")
    stamp(*ADJUDICATE)
    assert (settled(workspace), "draw-id" in warnings(workspace)) == (" PFF", False)
    assert len(label(workspace, "settled", verdict=lambda _: "UNSURE")) == 1
    assert settled(workspace) == "UPFF"


def test_a_settlement_of_a_settlement_is_reopened_with_it(stamp, root, workspace, ruled):
    in_table(root, ann="FPFF", bo="FPPP", cy="FPFF")
    stamp("label", "adjudicate", "v", "settled", "cy", "--by", "final")
    in_table(root, ann="PPFF", bo="PPPP", cy="FPFF")
    assert settled(workspace, "final") == " PFF"


def test_a_sealed_volume_goes_on_after_one_amendment(stamp, root, workspace, ruled):
    judge_file(root, "strict-judge", kind="recorded")
    stamp("seal", "v", *WHO)
    in_table(root, ann="PPFF", bo="PPPP")
    with pytest.raises(InputError, match=r"(?s)settled's label of draw .* was removed.*reopened.*stamp amend"):
        read_volume(workspace, "v")
    assert "stamp amend v" in stamp("label", "status", "v").out
    stamp(*ADJUDICATE)
    stamp("amend", "v", *SIGNED_OFF)
    assert settled(workspace) == "PPFF"
    assert not session_of(workspace, "settled").batches()[0].left
