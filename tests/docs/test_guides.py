import pytest

from tests.docs.guides import GUIDES, Shell, follow
from tests.support import STAMP, figures_of

CLAIMS = {
    "try": ("trial", {"intake/sourcing/outcome": "passed"}),
    "label": ("answers", {"labels/labelled": 20, "intake/demo-contains/outcome": "passed"}),
    "improve": ("capitals", {"intake/closeness/outcome": "failed", "intake/closeness-v2/outcome": "passed"}),
    "attack": (
        "demo",
        {"intake/demo-overclaims/outcome": "passed", "attack/demo-overclaims/fenced/small-print/lift": 1},
    ),
    "use": ("demo-sums", {"intake/demo-contains/outcome": "failed", "pass_rate/rank/demo-contains/demo-hasty": 1}),
    "publish": ("vol003", {"intake/J-C/outcome": "failed"}),
    "operate": ("demo", {"run/owed": 0}),
}
"""What each guide's prose says of a volume, by the time that it ends."""


@pytest.mark.parametrize("guide", GUIDES, ids=lambda path: path.stem)
def test_a_guide_works_and_shows_real_output(guide, stamp, tmp_path, monkeypatch):
    class InProcess(Shell):
        def stamp(self, arguments, status):
            monkeypatch.chdir(self.folder)
            return stamp(*arguments, status=status).out

    monkeypatch.delenv("COLUMNS", raising=False)
    shell = InProcess(tmp_path, STAMP)
    assert follow(guide.read_text(), shell) == guide.read_text(), "Run `make docs`."
    if guide.stem != "README":
        volume, claims = CLAIMS[guide.stem]
        figures = figures_of(shell.folder, volume)
        assert {name: figures[name]["value"] for name in claims} == claims
