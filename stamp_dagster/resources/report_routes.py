"""Serves the reports from the UI's own address, so that a link to one works on any port, tunnel or proxy."""

from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Route

from stamp_dagster.core.settings import Workspace

_PAGES = (
    "/reports/index.html",
    "/reports/{volume}/index.html",
    "/reports/{volume}/figures.json",
    "/record/published/{volume}/index.html",
)
"""As they lie in the workspace, so that their links to each other hold."""
_HEADERS = {
    # The UI can start paid runs and show held-out text. The sandbox takes a page out of the UI's origin.
    "Content-Security-Policy": "sandbox allow-scripts allow-downloads allow-modals; connect-src 'none'",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
}


def report_routes(workspace: Workspace) -> list[Route]:
    def page(request: Request) -> Response:
        path = workspace.root / request.scope["path"].lstrip("/")
        if request.path_params.get("volume", "").startswith(".") or path.is_symlink() or not path.is_file():
            return PlainTextResponse("There is no such report. Materialise its volume, or use `stamp run`.", 404)
        return FileResponse(path, headers=_HEADERS)

    return [Route(address, page) for address in _PAGES]
