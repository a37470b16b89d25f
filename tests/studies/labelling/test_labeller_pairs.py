from itertools import combinations

import pytest
from sklearn.metrics import cohen_kappa_score

from stamp_dagster.studies.labelling.report import tables as report
from tests.studies.labelling.test_labellers import PLAN, lettered, scored, shared_volume
from tests.support import needs_shared

BO, CY = "FFFFPPPPPPPPFPU ", "FFFPPPPPPPFFFPPP"


def test_two_people_are_compared_with_each_other_when_a_third_is_the_reference(root, workspace):
    lettered(root, {"ann": "FFFFPPPPPPPPFPPP", "bo": BO, "cy": CY, "di": " " * 15 + "P"}, {"j": "P" * 16})
    figures, results, _ = scored(workspace, "v")
    assert figures["labellers/cy/against/bo/kappa"].value == pytest.approx(cohen_kappa_score([*BO[:14]], [*CY[:14]]))
    assert figures["labellers/cy/against/bo/stricter_by"].value == pytest.approx(1 / 14)
    assert "labellers/di/against/bo/kappa" not in figures
    [table] = (one for one in report.tables(results) if one.title == "The other labellers against each other")
    assert [cell.text for cell in table.rows[0][:2]] == ["cy and bo", "3 of 14"]
    kappa = figures["labellers/cy/against/bo/kappa"]
    assert kappa.subject.labellers == ("cy", "bo")
    assert list(kappa.selection.reasons()) == [None] * 14 + ["labelled UNSURE by bo", "no label from bo"]


def test_a_crowd_is_compared_in_pairs_only_among_those_with_most_labels(root, workspace):
    crowd = {f"p{n}": ("FP" * 5)[: n + 2].ljust(10) for n in range(9)}
    lettered(root, {"ann": "FP" * 5, **crowd}, {"j": "P" * 10})
    pairs = {tuple(sorted(one["pair"])) for one in scored(workspace, "v")[0].values() if one.get("pair")}
    assert pairs == set(combinations(list(crowd)[3:], 2))


@needs_shared
def test_the_annotators_of_nq301_keep_their_known_agreement_under_the_adjudicated_labels(root, workspace):
    shared_volume(root, "nq301", PLAN.format("gold"))
    figures, _, _ = scored(workspace, "nq301")
    assert figures["labellers/annotator2/against/annotator1/ac1"].value == pytest.approx(0.7393, abs=5e-5)
