import tomllib

import pytest
from openrouter import components

from stamp_dagster.calls.kinds import check_judge_file, make_judge
from stamp_dagster.core.judge_file import JudgeFile
from tests.calls.calling import grade

PRICING = {"prompt": "0.0000003", "completion": "0.0000025"}
ENTRY = {
    "id": "vendor/judge",
    "name": 'Vendor "Ltd"\n\x7f: Judge',
    "context_length": 32000,
    "is_open_weight": False,
    "pricing": PRICING | {"overrides": [{"min_prompt_tokens": 20000, "prompt": "0.0000006"}]},
    "supported_parameters": ["structured_outputs"],
    "architecture": {"output_modalities": ["text"]},
}


@pytest.fixture
def draft(stamp, root, server):
    def run(name="New", model="vendor/judge", status=0):
        said = stamp("judge", "draft", name, model, "--base-url", server.base_url("openrouter-chat"), status=status)
        path = root / "resources" / "judges" / f"{name}.toml"
        return said, None if status else JudgeFile.model_validate(tomllib.loads(path.read_text()))

    return run


def test_the_listing_used_here_has_openrouters_fields():
    assert set(ENTRY) <= set(components.Model.model_fields)
    assert components.PublicPricing.model_validate(ENTRY["pricing"]).overrides[0].prompt == "0.0000006"


def test_a_draft_can_be_called_and_leaves_a_persons_checks_as_gaps(draft, server, root):
    server.pages["/api/v1/model/vendor/judge"] = {"data": ENTRY}
    _, file = draft()
    assert (file.maker, file.window, file.weights_published) == ('Vendor "Ltd"\n\x7f', 32000, False)
    assert (file.price.input, file.price.output) == (0.6, 2.5)
    assert file.filed
    assert file.licence is file.published is file.data_terms is None
    assert "authorization" not in server.lookups[0].headers
    assert grade(make_judge("New", file, root)).verdict == "PASS"


def test_a_decision_model_gets_its_own_kind_and_address(draft, server, root):
    server.pages["/api/v1/models"] = {"data": [ENTRY | {"architecture": {"output_modalities": ["decisions"]}}]}
    assert grade(make_judge("New", draft()[1], root)).probability == 0.1
    assert server.calls[0].path == "/api/alpha/decisions"


def test_a_small_context_keeps_room_for_the_prompt(draft, server):
    server.pages["/api/v1/models"] = {"data": [ENTRY | {"context_length": 2048}]}
    assert draft()[1].max_tokens == 512


def test_a_model_without_structured_outputs_is_not_asked_for_them(draft, server, root):
    server.pages["/api/v1/models"] = {"data": [ENTRY | {"supported_parameters": []}]}
    grade(make_judge("New", draft()[1], root))
    assert "response_format" not in server.calls[0].body


@pytest.mark.parametrize("pricing", [PRICING | {"prompt": "-1"}, PRICING | {"completion": "NaN"}, {"prompt": "0"}])
def test_an_unknown_price_is_never_drafted_as_free(draft, server, pricing):
    server.pages["/api/v1/models"] = {"data": [ENTRY | {"pricing": pricing}]}
    said, file = draft()
    assert "no fixed price" in said.out
    assert "price is not known" in check_judge_file(file)[0]


def test_a_failed_look_up_still_drafts(draft, server):
    said, file = draft()
    assert "could not be read (HTTP 404)" in said.out
    assert (file.model, file.maker, file.price) == ("vendor/judge", None, None)
    server.pages["/api/v1/models"] = {"data": [ENTRY]}
    assert "Did you mean 'vendor/judge'" in draft("Other", "vendor/jugde")[0].out


def test_a_file_is_never_overwritten_or_put_elsewhere(draft, root):
    draft()
    path = root / "resources" / "judges" / "New.toml"
    path.write_text("# mine")
    assert "already there" in draft("new", status=2)[0].err
    assert "can't be a name" in draft("../New", status=2)[0].err
    assert path.read_text() == "# mine"
