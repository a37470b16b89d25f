"""Markdown that hides nothing.

Only the rules named here are on. Those for HTML, links, images, references, entities and escapes are not, so all of
that stays as it was written. The HTML is our own, and is used only if it holds all of the text.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from html import unescape
from itertools import islice, takewhile

import regex
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token
from markupsafe import Markup

from stamp_dagster.studies.labelling.display.characters import direction, source_code, words
from stamp_dagster.studies.labelling.display.code import MOST_LINES, code_block, looks_like_code

_MOST_COLUMNS = 12
_FEW_COLUMNS = 4
_RULES = ["code", "fence", "blockquote", "hr", "list", "heading", "table", "backticks", "emphasis", "strikethrough"]
_FORMATTING = regex.compile(r"\\?\||[\p{Zs}\t\n*_`~:>-]")
"""What formatting may take the place of, or move."""
_BEFORE_EMPHASIS = regex.compile(r"|[\s\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\u3000-\u303f\uff00-\uffef]")
_TAG = regex.compile(r"<[^>]*>")


class UnformattableError(Exception):
    """The text would be slow to format, or would lose something by it."""


@dataclass
class Budget:
    """The work that may still go into one page, in characters, table cells and looks at a line."""

    left: int = 130_000

    def spend(self, work: int) -> None:
        if work > self.left:
            raise UnformattableError
        self.left -= work


def _spend_on_line(state: StateBlock, *_: object) -> bool:
    """A rule that matches nothing. Some quotes and lists have the parser look at each line again and again."""
    state.env["budget"].spend(1)
    return False


_PARSER = MarkdownIt("zero").enable(_RULES)
_PARSER.core.ruler.disable("inline")  # Each line is parsed alone, so that it can have its own direction.
_PARSER.block.ruler.before("table", "budget", _spend_on_line, {"alt": ["paragraph", "blockquote", "list"]})
_LINE_PARSER = MarkdownIt("zero").enable(_RULES)


def markdown(text: str, budget: Budget) -> Markup:
    """Raises ``UnformattableError``."""
    lines = text.split("\n")
    if len(lines) > MOST_LINES:
        raise UnformattableError
    # A table's short rows are filled out to the width of its header.
    budget.spend(len(text) + len(lines) * max(line.count("|") for line in lines))
    html = Markup("".join(_blocks(_PARSER.parse(text, {"budget": budget}), lines)))
    if _substance(html) != _substance(Markup("\n").join(map(words, lines))):
        raise UnformattableError
    return html


def _substance(html: Markup) -> str:
    return _FORMATTING.sub("", unescape(_TAG.sub("", str(html))))


def _blocks(tokens: list[Token], lines: list[str]) -> Iterator[str]:
    for at, token in enumerate(tokens):
        source = "\n".join(lines[slice(*token.map)]) if token.map else ""
        match token.type:
            case "inline":
                yield _content(tokens[at - 1], token.content, source)
            case "paragraph_open" | "paragraph_close" | "heading_open" | "heading_close":
                pass
            case "code_block":
                yield code_block(token.content.rstrip("\n") if token.level else source)
            case "fence":
                caption = Markup('<p class="caption">{}</p>').format(words(token.info)) if token.info.strip() else ""
                code = code_block(token.content.removesuffix("\n"))
                yield f'<div class="fence">{caption}{code}</div>'
            case "bullet_list_open" | "ordered_list_open" | "blockquote_open":
                yield f'<{token.tag} dir="{direction(source)}">' + _marker(token.markup) * (token.tag == "blockquote")
            case "list_item_open":
                yield f"<li>{_marker(token.info + token.markup)}<div>"
            case "list_item_close":
                yield "</div></li>"
            case "table_open":
                header = takewhile(lambda one: one.type != "tr_close", islice(tokens, at, None))
                columns = sum(one.type == "th_open" for one in header)
                if columns > _MOST_COLUMNS:
                    raise UnformattableError
                yield f'<table dir="{direction(source)}" class="{"many" if columns > _FEW_COLUMNS else "few"}">'
            case "th_open" | "td_open":
                yield f'<{token.tag} class="{str(token.attrs.get("style", "")).removeprefix("text-align:")}">'
            case _:
                yield f"<{'/' * (token.nesting < 0)}{token.tag}>"


def _marker(text: str) -> str:
    """As it was typed: a list may be numbered wrongly, and "- 5" and "> 5" may be arithmetic."""
    return f'<span class="marker">{text}</span>'


def _content(opening: Token, text: str, source: str) -> str:
    if opening.type == "heading_open":
        tag = f"h{min(len(opening.markup) + 2, 6)}"  # The page's own are the first two.
        return f'<{tag} dir="{direction(text)}">{_marker(opening.markup)} {_inline(text)}</{tag}>'
    if opening.type != "paragraph_open":
        return f'<bdi dir="{direction(text)}">{_inline(text)}</bdi>'
    if not opening.level and looks_like_code(source):
        return code_block(source)
    lines = (text if opening.level else source).split("\n")
    spans = "".join(f'<span class="line" dir="{direction(one)}">{_inline(one)}</span>' for one in lines)
    return f"<p>{spans}</p>"


def _inline(line: str) -> str:
    """Emphasis keeps its marks wherever they may have been meant as they are: 2*3*4, __init__."""
    running = direction(line)
    parts = []
    kept_marks = []
    before = ""
    for token in _LINE_PARSER.parseInline(line)[0].children or ():
        if token.nesting > 0:
            is_plain = "_" not in token.markup and _BEFORE_EMPHASIS.fullmatch(before)
            kept_marks.append("" if is_plain else token.markup)
            parts.append(f"<{token.tag}>{kept_marks[-1]}")
        elif token.nesting < 0:
            parts.append(f"{kept_marks.pop()}</{token.tag}>")
        elif token.type == "code_inline":
            parts.append(f'<code dir="ltr">{source_code(token.content)}</code>')
        else:
            parts.append(words(token.content, running))
        before = token.content[-1:] or before
    return "".join(parts)
