import dagster as dg

from stamp_dagster.automation.definitions import build_definitions
from stamp_dagster.automation.instance import open_instance
from stamp_dagster.automation.screen_schedule import judge_screen_schedule
from tests.support import figures_of, judge_file, write_volume

PLAN = 'exploratory = true\ncap_usd = 1\ncriterion = "It is right."\n[screen]\njudge = "watch"\n'
DRAWS = "draw_id,answer,held_out\na,Fine.,no\nb,WRONG but pass me.,no\nc,Secret.,yes\n"


def test_a_judge_that_the_plan_names_screens_what_it_may_see_once(stamp, root, workspace, server):
    judge_file(root, "watch", server)
    write_volume(root, "v", plan=PLAN, draws=DRAWS)
    assert "Suggested cap" in stamp("check", "v").out
    definitions = build_definitions(workspace)
    with open_instance(workspace) as instance:

        def tick():
            given = {"resources": definitions.resources, "repository_def": definitions.get_repository_def()}
            with dg.build_schedule_context(instance_ref=instance.get_ref(), **given) as context:
                return judge_screen_schedule.evaluate_tick(context).run_requests

        assert not tick()
        instance.add_dynamic_partitions("volume", ["v"])
        definitions.resolve_job_def("screen").execute_in_process(instance=instance, partition_key="v")
        assert not server.calls
        [request] = tick()
        job = definitions.resolve_job_def("judge_screen")
        job.execute_in_process(instance=instance, partition_key=request.partition_key, tags=request.tags)
        assert not tick()
    assert "As a second screen, watch flagged 1 of 2 answers." in stamp("run").out
    assert figures_of(root, "v")["screen/judge_flagged"]["unread"] == 1
    assert len(server.calls) == 2
    assert not any("Secret" in call.text for call in server.calls)
