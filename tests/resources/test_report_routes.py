import asyncio

import httpx
import pytest
from starlette.applications import Starlette

from stamp_dagster.core.disk import write_text
from stamp_dagster.resources.report_routes import report_routes


def get(workspace, address):
    transport = httpx.ASGITransport(Starlette(routes=report_routes(workspace)))
    return asyncio.run(httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1").get(address))


@pytest.mark.parametrize(
    "file", ["reports/index.html", "reports/v/index.html", "reports/v/figures.json", "record/published/v/index.html"]
)
def test_a_report_is_served_once_it_is_there_and_outside_the_uis_origin(workspace, file):
    assert "Materialise its volume" in get(workspace, f"/{file}").text
    write_text(workspace.root / file, "The page.")
    reply = get(workspace, f"/{file}")
    assert (reply.status_code, reply.text) == (200, "The page.")
    policy = reply.headers["content-security-policy"]
    assert policy.startswith("sandbox") and "allow-same-origin" not in policy


@pytest.mark.parametrize(
    ("file", "address"),
    [
        ("record/journal.sqlite", "/record/journal.sqlite"),
        ("reports/v/notes.csv", "/reports/v/notes.csv"),
        ("index.html", "/reports/%2e%2e/index.html"),
        ("record/index.html", "/record/published/%2e%2e/index.html"),
        ("assets/v/index.html", "/reports/v%2f%2e%2e%2f%2e%2e%2fassets%2fv/index.html"),
        ("assets/v/draws.csv", "/reports/linked/index.html"),
    ],
)
def test_nothing_else_is_served(workspace, file, address):
    write_text(workspace.reports / "v/index.html", "The page.")
    (workspace.record / "published").mkdir(parents=True)
    write_text(workspace.root / file, "Held out.")
    (workspace.reports / "linked").mkdir()
    (workspace.reports / "linked/index.html").symlink_to(workspace.root / file)
    assert get(workspace, address).status_code == 404
