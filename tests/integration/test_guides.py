"""A new user's way: a wheel, a new environment with no extras, and each guide, outside the checkout."""

import subprocess
import sys

import pytest

from tests.docs.guides import GUIDES, ShellWithServers, follow
from tests.support import ROOT


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True)
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    pip = [folder / "venv/bin/pip", "install", "--quiet", "--no-compile", "--constraint", ROOT / "constraints.txt"]
    subprocess.run([*pip, *folder.glob("*.whl")], check=True)
    return folder / "venv/bin/stamp"


@pytest.mark.parametrize("guide", GUIDES, ids=lambda path: path.stem)
def test_a_guide_works_from_a_wheel(guide, installed, tmp_path, monkeypatch):
    for variable in ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE", "STAMP_WORKSPACE"):
        monkeypatch.delenv(variable, raising=False)
    assert follow(guide.read_text(), ShellWithServers(tmp_path, [installed])) == guide.read_text()
