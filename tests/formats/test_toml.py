from contextlib import suppress
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stamp_dagster.core.disk import Source
from stamp_dagster.core.errors import InputError
from stamp_dagster.core.judge_file import JudgeFile
from stamp_dagster.core.plan import Plan
from stamp_dagster.formats.toml import read_toml

CLEAN = 'kind = "ollama"\nmaker = "A\u00a0B = True"\nown_hardware = true\nfiled = 2026-10-22\n'


def read(text, model=JudgeFile):
    return read_toml(Source("j.toml", text.encode() if isinstance(text, str) else text), model)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        f"```toml\n{CLEAN}```\n",
        CLEAN.replace("kind ", "kind\u00a0"),
        CLEAN.replace("true", "True"),
        *(CLEAN.replace("2026-10-22", f'"{day}"') for day in ("2026-10-22", "22 Oct 2026", "10/22/2026", "46317")),
    ],
)
def test_a_file_as_people_type_it_reads_like_the_clean_one(text):
    judge = read(text)
    assert judge == read(CLEAN)
    assert (judge.maker, judge.filed) == ("A\u00a0B = True", date(2026, 10, 22))


def test_a_date_in_a_section_may_be_text():
    assert read(CLEAN + '[Data-Terms]\nChecked = "Oct 2, 2026"').data_terms.checked == date(2026, 10, 2)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('filed = "03/04/2026"', "line 2: filed: '03/04/2026' could put the day or the month first"),
        ("filed = 22/10/2026", "Write a date as"),
        ("timeout_seconds = 1,5", "decimal point"),
        ("maker = Acme", "Put text in quotation marks"),
        ('tokenizer = "C:\\Users\\me"', "single quotation marks"),
    ],
)
def test_a_slip_is_named(line, message):
    with pytest.raises(InputError, match=message):
        read(f'kind = "ollama"\n{line}\n')


KEYS = st.sampled_from(["kind", "filed", "seed", "price", "tables.labels.pass_if", "data_terms.checked", "judges"])
VALUES = st.text(max_size=12) | st.text("\"'[]{}=,.\\#1e-a\n ", max_size=12) | st.text(max_size=8).map('"{}"'.format)


@given(st.dictionaries(KEYS, VALUES, max_size=2), st.sampled_from([Plan, JudgeFile]))
def test_any_text_gives_settings_or_a_message(pairs, model):
    with suppress(InputError):
        assert isinstance(read("\n".join(f"{key} = {value}" for key, value in pairs.items()), model), model)
