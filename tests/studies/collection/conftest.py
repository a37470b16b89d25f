import re

import pytest

from tests.standin import content, default_script
from tests.support import judge_file, model_file


def number_of(call):
    return int(re.search(r"<(\d+)>", call.text)[1])


def answering(call):
    """Model a is wrong on every fourth question and b on every second. Any other model is the judge."""
    every = {"test/a": 4, "test/b": 2}.get(call.body.get("model"))
    if every is None:
        return default_script(call)
    return content(
        f"{call.body['model']} says that {number_of(call)} is {'fine' if number_of(call) % every else 'WRONG'}."
    )


@pytest.fixture
def service(root, server):
    """The stand-in, with files for the judge j and the models a and b. ``asked`` lists one model's calls."""
    server.script = answering
    server.asked = lambda name: [call for call in server.calls if call.body.get("model") == f"test/{name}"]
    judge_file(root, "j", server, terms="private-ok")
    model_file(root, "a", server, terms="private-ok")
    model_file(root, "b", server)
    return server
