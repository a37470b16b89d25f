import pytest

from tests.studies.labelling.builders import text_volume


@pytest.fixture
def sent(stamp, root):
    """A sheet of one round, sent to ann."""
    text_volume(root)
    stamp("label", "draw", "v", "--size", 12)
    stamp("label", "export", "v", "out.csv", "--by", "ann")
    return root / "out.csv"


@pytest.fixture
def tab(page):
    """Its clock moves only when the test says that the labeller has read the page."""
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    page.on("dialog", lambda dialog: dialog.accept())
    return page
