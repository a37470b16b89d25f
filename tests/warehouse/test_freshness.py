"""What makes a stored table stale, and what does not."""

import os
import signal

import pytest
from tokenizers import Regex, Tokenizer, models, pre_tokenizers

from stamp_dagster.automation.definitions import build_definitions
from stamp_dagster.automation.instance import open_instance
from stamp_dagster.core.errors import InputError
from stamp_dagster.pipeline import read_volume
from stamp_dagster.resources.partitions import register
from stamp_dagster.warehouse.freshness import Status, freshness_of
from tests.standin import default_script, error
from tests.support import edit, figures_of, judge_file, live_volume

QUICK = "steadiness_draws = 0\nresamples = 1000"


def not_current(workspace):
    with freshness_of(workspace, "v") as freshness:
        return {part.step.name for part in freshness.parts() if freshness.status(part) is not Status.CURRENT}


@pytest.fixture
def materialise(workspace):
    """One stage, in a run of its own, as the daemon would."""
    definitions = build_definitions(workspace)
    with open_instance(workspace) as instance:

        def run(stage, **options):
            register(instance, read_volume(workspace, "v").study)
            key = "j|v" if stage in ("grade", "probe") else "v"
            job = definitions.resolve_job_def(f"{stage}_stage")
            return job.execute_in_process(instance=instance, partition_key=key, **options).success

        yield run


def test_each_change_makes_stale_what_rests_on_it_and_a_run_mends_it(root, workspace, server, stamp):
    def save_tokenizer(splitter):
        tokenizer = Tokenizer(models.WordLevel({"?": 0}, unk_token="?"))
        tokenizer.pre_tokenizer = splitter
        tokenizer.save(str(root / "tokenizer.json"))

    judge_file(root, "j", server, tokenizer="tokenizer.json", context_tokens=450)
    folder = live_volume(root, intake=QUICK, draw=lambda i: {"held_out": "false"})
    save_tokenizer(pre_tokenizers.Split(Regex("."), "isolated"))
    stamp("run")
    assert (not_current(workspace), figures_of(root, "v")["intake/j/outcome"]["value"]) == (set(), "failed")

    (root / "reports/index.html").rename(root / "index.html")
    assert not_current(workspace) == {"report"}
    (root / "index.html").rename(root / "reports/index.html")

    labels = (folder / "labels.csv").read_bytes()
    edit(folder / "labels.csv", "v-00001,ref,PASS", "v-00001,ref,FAIL")
    assert not_current(workspace) >= {"labels", "shadow_scores", "figures", "report"}
    assert not_current(workspace).isdisjoint({"draws", "screen_flags"})
    assert "is stale: assets/v/labels.csv has changed" in stamp("export", "v").err
    (folder / "labels.csv").write_bytes(labels)
    assert not_current(workspace) == set()

    save_tokenizer(pre_tokenizers.WhitespaceSplit())
    assert "or a tokenizer, has changed" in stamp("publish", "v", "--by", "me", status=2).err
    stamp("run")
    assert figures_of(root, "v")["intake/j/outcome"]["value"] == "passed"

    table = workspace.warehouse / "gradings/v/j.parquet"
    whole = table.read_bytes()
    table.write_bytes(whole[:4] + bytes(196) + whole[200:])
    assert "is damaged" in stamp("publish", "v", "--by", "me", status=2).err
    assert not_current(workspace) == {"gradings"}

    stamp("run")
    edit(folder / "draws.csv", "<1> is fine.,false", "<1> is fine.,true")
    assert "draws that are now held out" in stamp("export", "v", status=2).err


def test_scores_of_part_of_the_verdicts_are_not_reported_once_the_rest_have_come(root, server, stamp, materialise):
    judge_file(root, "j", server, max_tries=1)
    live_volume(root, intake=QUICK)
    server.script = lambda call: error(503) if "<19>" in call.text else default_script(call)
    stamp("run", status=3)
    server.script = None
    assert materialise("grade")
    with pytest.raises(InputError, match="needs a current `steadiness`"):
        materialise("report")
    assert figures_of(root, "v")["run/owed"]["value"] == 1


def test_after_terminate_the_later_stages_buy_nothing(root, server, materialise):
    def script(call):
        if len(server.calls) == 3:
            os.kill(os.getpid(), signal.SIGTERM)
        return default_script(call)

    judge_file(root, "j", server, concurrency=1)
    live_volume(root, n=60, intake=f"{QUICK}\n[attack]\njudges = ['j']\nfailed_by = 'ref'")
    server.script = script
    server.latency = 0.05
    assert materialise("prepare")
    assert not materialise("grade", raise_on_error=False)
    bought = len(server.calls)
    assert not any(materialise(stage, raise_on_error=False) for stage in ("select", "probe", "report"))
    assert len(server.calls) == bought < 60
    assert figures_of(root, "v")["run/owed"]["value"] > 60 - bought
