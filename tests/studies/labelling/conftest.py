import pytest

from tests.studies.labelling.builders import text_volume


@pytest.fixture
def sent(stamp, root):
    """A sheet of one round, sent to ann."""
    text_volume(root)
    stamp("label", "draw", "v", "--size", 12)
    stamp("label", "export", "v", "out.csv", "--by", "ann")
    return root / "out.csv"
