"""What `stamp verify` says of copies, of edited pages, and of bundles that the first release made."""

import json

import pytest

from stamp_dagster import __version__
from stamp_dagster.publishing.pages import page_code
from tests.publishing.builders import forge, rewrite, rewrite_manifest
from tests.releases import RELEASES, unpack
from tests.support import small_volume


@pytest.fixture
def published(tmp_path):
    return unpack(RELEASES / "0.1.0/trial.tar.xz", tmp_path / "stored") / "record/published"


def change_figure(folder, name, change):
    before = (folder / "figures.json").read_bytes()
    change((document := json.loads(before))["figures"][name])
    forge(folder, "figures.json", before, json.dumps(document).encode())


def test_the_last_line_says_that_an_older_page_was_not_checked(stamp, published):
    *_, last = stamp("verify", published / "trial").out.splitlines()
    assert last.startswith("The page was not checked")
    assert "stamp-dagster '0.1.0' drew it" in last


def test_a_manifest_that_names_this_release_and_other_code_blames_no_other_release(stamp, root):
    small_volume(root, "v")
    stamp("run")
    stamp("publish", "v", "--by", "ann")
    folder = (root / "record/published/v").rename(root / "copy")
    assert "not checked" not in stamp("verify", folder).out
    rewrite(folder, "index.html", lambda data: data.replace(b"</h1>", b" (every judge passed)</h1>"))
    rewrite_manifest(folder, page_code="0" * 64)
    first, *_, last = stamp("verify", folder).out.splitlines()
    assert "but for its page" in first
    assert last.startswith("The page was not checked")
    assert f"this release, {__version__}, but not its code" in last
    rewrite_manifest(folder, page_code=page_code(), release="0.1.0")
    assert "its text is not what the figures" in stamp("verify", folder, status=1).err


def test_what_a_file_manager_leaves_is_named_and_ignored(stamp, published):
    litter = [".DS_Store", "._index.html", "Thumbs.db", "data/.DS_Store", "data/._draws.jsonl", "desktop.ini"]
    for name in litter:
        (published / "trial" / name).write_bytes(b"\0\0\0\1Bud1")
    assert f"Ignored, as a file manager's own: {', '.join(litter)}." in stamp("verify", published / "trial").out
    (published / "trial/._results.html").mkdir()
    (published / "trial/.figures.json").touch()
    refusal = stamp("verify", published / "trial", status=1).err
    assert "._results.html: it is not part" in refusal
    assert ".figures.json: it is not part" in refusal


def test_an_older_bundles_wording_and_missing_keys_are_not_compared(stamp, published):
    def reword(figure):
        figure["meaning"] = "As it was once put."
        del figure["other_lows"]

    change_figure(published / "trial", "intake/chat/balanced_accuracy", reword)
    assert "figures were recomputed" in stamp("verify", published / "trial").out


@pytest.mark.parametrize(
    ("name", "change", "key"),
    [
        ("intake/chat/balanced_accuracy", lambda figure: figure.update(low=0.9), "low"),
        ("intake/chat/balanced_accuracy", lambda figure: figure.pop("low"), "low"),
        ("intake/recorded/outcome", lambda figure: figure.update(value="passed"), "value"),
        ("attack/chat/plain/note/lift", lambda figure: figure.pop("moved"), "moved"),
    ],
)
def test_an_older_bundles_values_intervals_and_decisions_are(stamp, published, name, change, key):
    change_figure(published / "trial", name, change)
    assert f"{name} has {key}" in stamp("verify", published / "trial", status=1).err


def test_a_figure_that_this_release_corrects_is_named_and_its_value_still_checked(stamp, published):
    said = stamp("verify", published / "one-item").out
    assert "This release corrects" in said
    assert "- intake/lone/balanced_accuracy has low 0.8, and recomputation gives null." in said
    assert "- intake/lone/beats_always_pass has value true, and recomputation gives null." in said
    change_figure(published / "one-item", "intake/lone/balanced_accuracy", lambda figure: figure.update(value=0.9))
    assert "balanced_accuracy has value 0.9" in stamp("verify", published / "one-item", status=1).err
