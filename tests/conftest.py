import gc
import os
import shutil
import sys
from types import SimpleNamespace

import pytest
from hypothesis import settings

from stamp_dagster.cli.app import main
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.starter import make_workspace
from tests.ollama import ollama  # noqa: F401
from tests.standin import StandIn
from tests.support import ROOT, made_once, run_stamp

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_collection_finish():
    """Every library is loaded by now, and each full collection would scan them all."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture
def root(tmp_path, monkeypatch):
    """An empty workspace, which is the current directory."""
    folder = tmp_path / "my workspace"
    make_workspace(folder, examples=False)
    monkeypatch.chdir(folder)
    monkeypatch.setenv("DAGSTER_DISABLE_TELEMETRY", "1")
    monkeypatch.delenv("STAMP_WORKSPACE", raising=False)
    return folder


@pytest.fixture
def workspace(root):
    return Workspace(root)


@pytest.fixture
def vol003(root):
    return shutil.copytree(ROOT / "assets" / "vol003", root / "assets" / "vol003")


@pytest.fixture(scope="session")
def finished_vol003(tmp_path_factory):
    """The examples, with vol003 run once for all workers. Copy the workspace to change it."""

    def make(folder):
        make_workspace(folder, examples=True)
        done = run_stamp(folder, "run", "vol003", env=os.environ | {"STAMP_WORKSPACE": str(folder)})
        (folder / "printed.txt").write_text(done.stdout)

    return made_once(tmp_path_factory, "finished", make)


@pytest.fixture
def stamp(root, monkeypatch, capsys):
    """Run the command in this process. It must end with ``status``."""

    def run(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["stamp", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        out, err = capsys.readouterr()
        assert ended.value.code == status, out + err
        return SimpleNamespace(out=out, err=err)

    return run


@pytest.fixture
def page():
    """A Chromium page that can reach only loopback and local files. ``page.refused`` lists other requests.

    Playwright takes this thread's event loop, so a test that has a page runs volumes with ``run_stamp``.
    """
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=[*flags, "--disable-sync"])
        page = browser.new_page(viewport={"width": 1500, "height": 1000})
        page.set_default_timeout(120_000)
        page.refused = []

        def refuse(route):
            page.refused.append(route.request.url)
            route.abort()

        page.route(lambda url: not url.startswith(("http://127.0.0.1:", "file:", "data:", "blob:")), refuse)
        yield page
        browser.close()


@pytest.fixture
def server():
    with StandIn() as standin:
        yield standin
