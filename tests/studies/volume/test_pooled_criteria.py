import pytest

from stamp_dagster.pipeline import read_volume
from tests.support import write_volume


@pytest.mark.parametrize(
    ("draws_to_an_item", "criteria", "warned"), [(1, 20, False), (1, 1, False), (1, 2, True), (2, 20, True)]
)
def test_a_volume_warns_of_pooled_criteria_unless_each_item_has_its_own(workspace, draws_to_an_item, criteria, warned):
    draws = [{"draw_id": i, "item_id": i // draws_to_an_item, "criterion": f"Rule {i % criteria}"} for i in range(20)]
    labels = [{"draw_id": i, "labeller": "ann", "verdict": "PASS"} for i in range(20)]
    write_volume(workspace.root, "v", draws=draws, labels=labels)
    warnings = read_volume(workspace, "v").study.warnings
    assert any(f"{criteria} criteria are pooled" in one for one in warnings) == warned
