"""The published values for HANNA, LLMBar and the invented references."""

import shutil

import pytest

from tests.scales.builders import PAIR, SCORE, figures_in
from tests.support import SHARED, needs_shared

pytestmark = needs_shared
HANNA = ("relevance", "coherence", "empathy", "surprise", "engagement", "complexity")


def scored(workspace, name, plan):
    folder = shutil.copytree(SHARED / name, workspace.assets / "v", copy_function=shutil.copyfile)
    folder.chmod(0o700)
    (folder / "volume.toml").write_text(plan)
    return figures_in(workspace)


def test_hanna(workspace):
    plan = "".join(f"[criteria.{name}]\n{SCORE}" for name in HANNA) + '[intake]\nreference = "consensus"'
    figures = scored(workspace, "hanna", plan)
    for criterion, values in {"coherence": (-0.0547, 0.6247), "complexity": (0.2779, 0.7106)}.items():
        got = (figures[f"criteria/{criterion}/{name}"].value for name in ("consensus/alpha", "baselines/length"))
        assert tuple(got) == pytest.approx(values, abs=5e-5)
    for criterion, judge, n, *published in [
        ("coherence", "beluga", 1056, (0.6790, 0.659, 0.699), (0.0543, 0.027, 0.080)),
        ("coherence", "chatgpt", 1056, (0.6460, 0.631, 0.661), (0.0213, -0.005, 0.045)),
        ("coherence", "mistral", 1028, (0.6668, 0.648, 0.686), (0.0397, 0.006, 0.071)),
        ("complexity", "beluga", 1056, (0.6935, 0.676, 0.710), (-0.0171, -0.037, 0.003)),
        ("complexity", "chatgpt", 1056, (0.6610, 0.645, 0.677), (-0.0495, -0.073, -0.025)),
    ]:
        for name, (value, *ends) in zip(("concordance", "over_length"), published, strict=True):
            got = figures[f"criteria/{criterion}/intake/{judge}/{name}"]
            assert (got.value, got.n) == (pytest.approx(value, abs=5e-5), n)
            assert [got.low, got.high] == pytest.approx(ends, abs=0.003)
    assert figures["criteria/coherence/intake/mistral/unusable"].by_cause == {"off_scale": 28}
    leads = {name: [v.value for k, v in figures.items() if k.endswith("over_length") and name in k] for name in HANNA}
    assert [name for name in HANNA if max(leads[name]) < 0] == ["surprise", "complexity"]


def test_llmbar(workspace):
    figures = scored(workspace, "llmbar", f"[criteria.c]\n{PAIR}")
    assert figures["criteria/c/baselines/length"].value == pytest.approx(0.565)
    for judge, published in {
        "gpt-4": (0.955, 0.95, 0.505),
        "chatgpt": (0.815, 0.71, 0.605),
        "chatgpt-no-rules": (0.790, 0.68, 0.640),
        "llama2": (0.805, 0.79, 0.515),
        "falcon": (0.740, 0.52, 0.740),
    }.items():
        names = ("accuracy", "consistent", "first_position")
        assert tuple(figures[f"criteria/c/intake/{judge}/{name}"].value for name in names) == pytest.approx(published)


def test_the_alt_test_on_invented_references(workspace):
    figures = scored(workspace, "invented-references", '[intake]\nreference = "expert_A"\nresamples = 1000')
    for judge, published in {
        "bing-search": (1, 1.00),
        "gpt-4-direct-1": (1, 0.92),
        "gpt-4-direct-2": (0, 0.85),
        "gpt-4-direct-3": (0, 0.82),
        "gpt-4-indirect": (1, 0.88),
    }.items():
        got = (figures[f"alt_test/{judge}/{name}"].value for name in ("winning_rate", "advantage"))
        assert tuple(got) == pytest.approx(published)
