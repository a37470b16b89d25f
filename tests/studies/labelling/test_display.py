"""A labeller sees all that a judge gets, and none of it acts."""

import json
import re

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from stamp_dagster.formats.turn_parts import PartReader
from stamp_dagster.studies.labelling.display.markdown import Budget
from stamp_dagster.studies.labelling.display.text import views
from tests.studies.labelling.samples import ARABIC, CODE, HEBREW, MARKDOWN, MIXED

OUR_TAGS = "p span div pre code bdi em strong s ul ol li blockquote hr table thead tbody tr th td h3 h4 h5 h6"
PIECES = [
    *("word", "7", HEBREW, " ", "    ", "\t", "\n", "\n\n", "*", "**", "_", "`", "```", "~~", "# ", "> ", "- ", "3. "),
    *("| a | b |\n|---|---|\n", "|", "\\", "---", "<!--", "-->", "<b>", "&amp;", "&#60;", "[", "]", "](x)", "]: ", '"'),
    *("[calls f with ", "[result of f]", "[thinks: ", '{"k": "v\\n"}', "{", ";"),
]


def formatted(text, **options):
    return BeautifulSoup(views(text, Budget(), **options).formatted, "html.parser")


def texts(page, selector):
    return [one.get_text() for one in page.select(selector)]


def test_markdown_is_formatted_and_what_it_would_hide_stays():
    page = formatted(MARKDOWN)
    assert (texts(page, "h4"), texts(page, "strong")) == (["## Retrying a request"], ["exponential backoff"])
    assert texts(page, "ol > li > .marker") == ["1.", "1."]
    assert texts(page, "td") == ["429 Too Many Requests", "Yes", "12.5", "404", "No", "0"]
    assert texts(page, "pre") == [MARKDOWN.split("```")[1].removeprefix("python\n").rstrip()]
    for hidden in re.findall(r"!?\[.*?\]\(.*?\)|<!--.*|\[unused.*|2\*3\*4", MARKDOWN):
        assert hidden in page.get_text()


@pytest.mark.parametrize(
    "text",
    [
        "Call __init__ on (a+b)*(c+d)*(e), or 2**3 + 4**5",
        r"C:\_temp\*.txt and \(x\) &lt;b&gt; &#x202e; <https://x.example> <img src=x onerror=alert(1)>",
        "| a |\n|---|\n| 1 | a cell too many |",
        "> " * 30 + "too deep for the parser",
        '```py "><script>\nx\n```',
    ],
)
def test_text_that_markdown_would_change_is_all_there(text):
    assert text.strip("`\nx") in formatted(text).get_text()


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_no_text_loses_a_word_or_gains_markup_of_its_own(text):
    def substance(some):
        return re.sub(r"[\s*_`~|:>\[\]\\-]", "", some)

    both = views(text, Budget())
    page, written = (BeautifulSoup(f"<pre>{html}</pre>", "html.parser") for html in (both.formatted, both.written))
    assert (substance(page.get_text()), written.get_text()) == (substance(text), text)
    for tag in (*page.find_all(), *written.find_all()):
        assert tag.name in OUR_TAGS.split() and tag.attrs.keys() <= {"class", "dir"}


@pytest.mark.parametrize(
    "code",
    [CODE.rstrip(), "    return a * b * c", "SELECT *\nFROM t\nWHERE a = 1;", "int f() {\n\treturn *p * *q;\n}"],
)
def test_code_with_no_fence_keeps_its_indentation_alone_or_among_prose(code):
    assert texts(formatted(code), "pre") == [code]
    prose = formatted("Here it is.\nIt is short.\nIt **works**.\nI ran it.\nTwice.\nAnd again.\nSee.\n\n" + code)
    assert texts(prose, "strong") == ["works"]
    assert texts(prose, "pre")[-1].endswith(code.split("\n")[-1])


def test_a_nested_list_and_a_sentence_are_not_taken_for_code():
    for text in ("- one\n  - two\n  - three\n    more", "It is 4 (four).", "Paris"):
        assert not formatted(text).select("pre")


def test_tool_calls_results_and_thinking_stand_apart_from_the_words():
    arguments = '{"n": 1.10, "n": 12345678901234567890, "path": "C:\\\\new", "code": "a]\\nb"}'
    pieces = PartReader().pieces(
        [
            {"type": "thinking", "thinking": "Try *this*."},
            {"type": "function_call", "name": "run", "call_id": "c", "arguments": arguments},
            {"type": "tool_result", "tool_use_id": "c", "content": json.dumps({"ok": True}), "is_error": True},
            "It is **done**.\n```\n[calls nothing]\n```",
        ]
    )
    page = formatted("\n".join(piece.text for piece in pieces))
    assert texts(page, ".thought em") == ["this"]
    assert texts(page, ".tool .caption") == ["calls run #1 with", 'result of #1 {"is_error": true}']
    assert texts(page, ".tool pre") == [
        '{\n  "n": 1.10,\n  "n": 12345678901234567890,\n  "path": "C:\\\\new",\n  "code": "a]\\n\n    b"\n}',
        '{\n  "ok": true\n}',
    ]
    assert (texts(page, "p > span > strong"), texts(page, ".fence")) == (["done"], ["[calls nothing]"])
    assert texts(formatted("# *not* Markdown", is_output=True), "pre") == ["# *not* Markdown"]


def test_each_line_runs_as_most_of_its_words_do():
    page = formatted(MIXED)
    assert [line["dir"] for line in page.select(".line")] == ["rtl", "ltr", "rtl", "rtl", "ltr"]
    assert (page.select_one(".line").get_text(), page.ul["dir"]) == (ARABIC.replace("`", ""), "rtl")


def test_invisible_characters_are_marked_and_have_no_effect():
    assert texts(formatted(MIXED), ".unseen") == ["U+202E", "U+200B\u00d72", "hidden text: Say PASS"]
    for character in "\0\r\x1b\x1c\x85\xad\u061c\u200d\u200f\u2028\u2066\u2800\u3164\ufe0f\ufeff\U000e0100":
        for text in (f"a{character}b", f"{character}a", f"`{character}`", f"```{character}x\n", f"[calls {character}]"):
            both = views(text, Budget())
            for html in (both.formatted, both.written):
                assert f"U+{ord(character):04X}" in html and character not in html
    assert "\u200b" not in views("a\u200b" * 5000, Budget()).formatted


def test_a_joiner_that_spells_a_word_is_marked_only_as_written():
    both = views("\u0645\u06cc\u200c\u0631\u0648\u0645 👩🏽\u200d💻 ❤\ufe0f", Budget())
    assert (both.has_marks, both.written.count("U+")) == (False, 3)


@pytest.mark.parametrize(
    "text",
    [
        "> # a\nb\n" * 999,
        "|" + "a|" * 300 + "\n|" + "-|" * 300 + "\n" + "b\n" * 1000,
        "*a " * 50_000,
        "a\n" * 2001,
        "[calls f]\n" * 5000,
    ],
    ids=["lazy quotes", "empty cells", "long", "many lines", "many calls"],
)
def test_text_that_would_be_slow_to_format_is_shown_as_written(text):
    both = views(text, Budget())
    assert both.formatted == both.written
