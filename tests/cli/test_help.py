import re

import pytest

from stamp_dagster.cli.app import WORK


def test_the_commands_are_listed_in_the_order_of_the_work_with_a_line_each(stamp, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    listed = {
        heading: [line.split()[0] for line in lines.splitlines()]
        for heading, lines in re.findall(r"^(\w.*):\n((?:  .*\n)+)", stamp("--help").out, re.MULTILINE)
    }
    del listed["Options"]
    assert list(listed.items()) == [(heading, list(commands)) for heading, commands in WORK.items()]


@pytest.mark.parametrize("group", ["", "judge", "label", "seat", "record"])
def test_a_list_of_commands_fits_80_columns_and_cuts_no_summary(stamp, monkeypatch, group):
    monkeypatch.setenv("COLUMNS", "80")
    lines = stamp(*group.split(), "--help").out.splitlines()[1:]
    assert max(map(len, lines)) <= 80
    assert not [line for line in lines if line.endswith("...")]
