import json
import shutil

import pytest

from stamp_dagster.record.seal_rules import sha256_of
from stamp_dagster.record.seals import message_of
from stamp_dagster.record.signatures import fingerprint_of, sign
from tests.studies.intake.builders import SIGNED_OFF, WHO, make_key, recorded_volume
from tests.support import edit

pytestmark = pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="ssh-keygen is not on PATH")


@pytest.fixture
def keys(root, tmp_path):
    recorded_volume(root)
    return make_key(tmp_path, "first"), make_key(tmp_path, "second")


def allow(root, *keys, options=""):
    lines = [f"{key.name} {options} {key.with_suffix('.pub').read_text()}" for key in keys]
    (root / "resources/allowed_signers").write_text("".join(lines))


def rewrite(root, change):
    path = root / "record/seals/v.jsonl"
    entry = json.loads(path.read_text())
    path.write_text(json.dumps(entry | change(entry)) + "\n")


def remade(entry, key):
    """The seal as someone who can write the record would make it afresh."""
    entry = entry | {"by": "someone else", "signer": fingerprint_of(key) if key else ""}
    return entry | {"digest": sha256_of(message_of(entry)), "signature": sign(message_of(entry), key) if key else ""}


FORGERIES = {
    "edited": lambda entry, key: {"by": "someone else"},
    "edited and hashed again": lambda entry, key: {"by": "x", "digest": sha256_of(message_of(entry | {"by": "x"}))},
    "garbled": lambda entry, key: {"signature": entry["signature"].replace("A", "B")},
    "stripped": lambda entry, key: {"signature": ""},
    "signed by another key": lambda entry, key: {"signature": sign(message_of(entry), key)},
}


@pytest.mark.parametrize("forgery", FORGERIES)
def test_a_forged_signature_fails(root, stamp, keys, forgery):
    assert fingerprint_of(keys[0]) in stamp("seal", "v", *WHO, "--key", keys[0]).out
    stamp("check", "v")
    rewrite(root, lambda entry: FORGERIES[forgery](entry, keys[1]))
    assert "the seal has no good signature" in stamp("run", "v", status=2).err


@pytest.mark.parametrize("change", [{"at": "2020-01-01"}, {"contents": {}}, {"seen": None}])
def test_an_edit_to_an_unsigned_seal_shows(root, stamp, keys, change):
    stamp("seal", "v", *WHO)
    rewrite(root, lambda entry: change)
    assert "was edited" in stamp("check", "v", status=2).err


@pytest.mark.parametrize("signed", [True, False])
def test_allowed_signers_refuses_a_seal_that_was_made_afresh(root, stamp, keys, signed):
    allow(root, keys[0])
    stamp("seal", "v", *WHO, "--key", keys[0])
    rewrite(root, lambda entry: remade(entry, keys[1] if signed else None))
    assert "not signed by a key in resources/allowed_signers" in stamp("check", "v", status=2).err


def test_a_key_that_is_missing_unlisted_or_listed_for_another_use_seals_nothing(root, stamp, keys):
    for bad in ("nowhere", root / "assets/v/draws.csv"):
        assert "can't sign" in stamp("seal", "v", *WHO, "--key", bad, status=2).err
    allow(root, keys[0], options='namespaces="git"')
    assert "--key" in stamp("seal", "v", *WHO, status=2).err
    for key in keys:
        assert "List its key" in stamp("seal", "v", *WHO, "--key", key, status=2).err
    assert not (root / "record/seals/v.jsonl").exists()


def test_a_signed_seal_is_amended_with_its_key_or_a_listed_one(root, stamp, keys):
    stamp("seal", "v", *WHO, "--key", keys[0])
    edit(root / "assets/v/volume.toml", "First", "Second")
    assert "--key" in stamp("amend", "v", *SIGNED_OFF, status=2).err
    assert "signed it first" in stamp("amend", "v", *SIGNED_OFF, "--key", keys[1], status=2).err
    allow(root, *keys)
    assert fingerprint_of(keys[1]) in stamp("amend", "v", *SIGNED_OFF, "--key", keys[1]).out
    stamp("check", "v")
