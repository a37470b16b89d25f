import os
import shutil
import socket
import subprocess
import sys

import pytest

from stamp_dagster.core.starter import make_workspace
from tests.support import ROOT, STAMP, free_port


def test_init_overwrites_nothing(stamp, root):
    stamp("init", "new", "--examples")
    plan = root / "new/assets/vol003/volume.toml"
    plan.write_text("seed = 1\n")
    assert "already a workspace" in stamp("init", "new", "--examples").out
    assert plan.read_text() == "seed = 1\n"


def test_ui_names_a_port_that_is_taken(stamp):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in stamp("ui", "--port", taken.getsockname()[1], status=2).err


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a git checkout")
def test_a_wheel_and_a_git_url_give_the_report_of_the_checkout(tmp_path, finished_vol003):
    def run(*command, cwd=tmp_path, **more):
        return subprocess.run(command, cwd=cwd, check=True, capture_output=True, text=True, **more).stdout

    def files(folder):
        return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    clone = tmp_path / "clone"
    for name in run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).is_file():
            (clone / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(ROOT / name, clone / name)
    for command in (["init"], ["add", "."], ["commit", "-m", "Copy"]):
        run("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", *command, cwd=clone)
    pip, offline = [sys.executable, "-m", "pip"], ["--no-deps", "--no-index", "--no-build-isolation"]
    run(*pip, "wheel", *offline, "--wheel-dir", "dist", clone)

    for name, source in {"wheel": next((tmp_path / "dist").glob("*.whl")), "git": f"git+{clone.as_uri()}"}.items():
        run(*pip, "install", *offline, "--no-compile", "--target", name, source)
        installed = {path.name for path in (tmp_path / name).iterdir() if path.suffix != ".dist-info"}
        assert installed == {"stamp_dagster", "bin"}
    assert files(tmp_path / "git/stamp_dagster") == files(tmp_path / "wheel/stamp_dagster")

    env = os.environ | {"PYTHONPATH": str(tmp_path / "wheel")}
    where = run(sys.executable, "-c", "import stamp_dagster; print(stamp_dagster.__file__)", env=env)
    assert where.startswith(str(tmp_path / "wheel"))
    run(*STAMP, "init", "new", "--examples", env=env)
    make_workspace(tmp_path / "from the checkout", examples=True)
    assert files(tmp_path / "new") == files(tmp_path / "from the checkout")
    run(*STAMP, "run", "vol003", cwd=tmp_path / "new", env=env)
    assert files(tmp_path / "new/reports/vol003") == files(finished_vol003 / "reports/vol003") != {}


def test_the_ui_is_refused_where_dagster_would_miss_its_settings(stamp, root, monkeypatch):
    stamp("init", root / "evals [new]")
    monkeypatch.chdir(root / "evals [new]")
    assert "Rename the folder" in stamp("ui", "--port", free_port(), status=2).err
