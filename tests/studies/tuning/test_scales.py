"""Tuning and comparing on scores, choices and pairs, in one volume."""

import json
import re

from tests.scales.builders import CHOICE, PAIR, SCORE
from tests.standin import content
from tests.studies.tuning.builders import keys_of, tuned
from tests.support import edit, figures_of, judge_file, write_volume

SCALES = {"depth": (SCORE, "135"), "tone": (CHOICE, ["warm", "neutral", "cold"]), "better": (PAIR, "AB")}
PLAN = 'exploratory = true\ncap_usd = 5\n[split]\ndev = 0.6\n[judges]\ncandidates = ["j"]\n'


def label_of(criterion, i):
    values = SCALES[criterion][1]
    return values[i % len(values)]


def script(call):
    """It always gives a scale's first value, unless it is shown examples on that criterion."""
    asked = call.body["messages"][-1]["content"]
    criterion = re.search(r"Judge its (\w+)", asked)[1]
    side, i = re.search(r"(First|Second) <(\d+)>", asked).groups()
    swapped = side == "Second"
    verdict = label_of(criterion, int(i) + swapped if "BEGIN EXAMPLE" in call.text else 0)
    return content(json.dumps({"reason": "Scripted.", "verdict": verdict}))


def test_examples_help_only_their_own_criterion_and_each_criterion_is_compared(stamp, root, server):
    server.script = script
    judge_file(root, "j", server)
    criteria = "".join(f'[criteria.{name}]\ntext = "Judge its {name}."\n{scale}' for name, (scale, _) in SCALES.items())
    plan = write_volume(
        root,
        "v",
        plan=f"{PLAN}{criteria}[intake]\nsteadiness_draws = 0",
        draws=[{"draw_id": i, "item_id": i, "answer": f"First <{i}>", "answer_b": f"Second <{i}>"} for i in range(48)],
        labels=[
            {"draw_id": i, "criterion_id": name, "labeller": "ref", "verdict": label_of(name, i)}
            for name in SCALES
            for i in range(48)
        ],
    )
    assert "Give --criterion one of depth, tone, better" in stamp("tune", "v", "j", status=2).err
    assert "another scale" in stamp("tune", "v", "j", "--criterion", "depth", "--method", "cut-off", status=2).err
    for name in SCALES:
        found = tuned(stamp, "--criterion", name, "--name", name)
        assert found["gain"]["value"] >= 0.5
        assert {one["verdict"] for one in keys_of(root, name)["example"]} == set(SCALES[name][1])
    edit(plan / "volume.toml", '["j"]', '["j", "better"]')
    stamp("run")
    found = json.loads(stamp("compare", "v", "better", "j", "--json").out)["criteria"]
    assert {name: own["better"] for name, own in found.items()} == {"depth": None, "tone": None, "better": "better"}
    assert found["better"]["draws"][0]["verdicts"]["j"] == ["A", "B"]
    assert figures_of(root, "v")["dev/criteria/better/compare/j/better/difference"]["value"] == -0.5
    assert "Answer B: Second" in stamp("compare", "v", "better", "j", "--criterion", "better").out
