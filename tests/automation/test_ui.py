import shutil
import sys

from tests.support import ROOT, graphql, serving, wait_for


def test_plain_dagster_dev_loads_the_checkouts_workspace(root):
    shutil.copyfile(ROOT / "workspace.yaml", root / "workspace.yaml")
    query = "{ assetNodes { assetKey { path } } }"
    with serving([sys.executable, "-m", "dagster", "dev"], root) as url:
        assets = wait_for(lambda: graphql(url, query)["assetNodes"], "the code to load")
    assert {"assetKey": {"path": ["report"]}} in assets
