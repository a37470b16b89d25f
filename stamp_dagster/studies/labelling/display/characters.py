"""Escapes text, shows the characters that would be invisible, and keeps each script in its own direction."""

import unicodedata
from collections.abc import Callable
from itertools import groupby

import regex
from markupsafe import Markup, escape

# The last four are the line and paragraph separators, blank Braille and the stand-in for an object.
_INVISIBLE = r"[[\p{C}\p{Default_Ignorable_Code_Point}\u2028\u2029\u2800\ufffc]--[\t\n]]"
_JOINING = r"[[\p{L}\p{M}]--[\p{Latin}\p{Greek}\p{Cyrillic}\p{Han}\p{Default_Ignorable_Code_Point}]]"
_SPELLING = (
    rf"(?<={_JOINING})[\u200c\u200d](?={_JOINING})"
    r"|(?<=\p{Extended_Pictographic})\ufe0f|\ufe0f(?=\u20e3)"
    r"|(?<=\p{Extended_Pictographic}[\ufe0f\p{Emoji_Modifier}]?)\u200d(?=\p{Extended_Pictographic})"
)
"""Persian, the Indic scripts and emoji are written with these, and a reader sees what they do."""
_ANY_HIDDEN = regex.compile(f"({_INVISIBLE}+)", regex.V1)
_HIDDEN = regex.compile(f"((?:(?={_INVISIBLE})(?!{_SPELLING}).)+)", regex.V1)
_TAGS = range(0xE0020, 0xE007F)
"""An invisible copy of ASCII, which a model can read."""
_MOST_ELEMENTS = 1000
"""In one piece of text. A browser is slow to lay out many more."""

_RTL = r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]"
_ANY_RTL = regex.compile(_RTL)
_WORD = regex.compile(rf"({_RTL})[\p{{L}}\p{{M}}]*|\p{{L}}[[\p{{L}}\p{{M}}]--{_RTL}]*", regex.V1)
_RTL_PHRASE = regex.compile(rf"({_RTL}(?:[ \p{{M}}\p{{N}},.!?:\u060c\u200c\u200d-]*+{_RTL})*+\p{{M}}*)")
_LATIN_ENDING = regex.compile(r"(?<=[A-Za-z])((?:[+#/]|\(\)|\[\])+)")

MARK = '<bdi class="unseen"'
"""How the HTML for an invisible character starts."""


def direction(text: str) -> str:
    """That of most of its words. A browser goes by the first letter, and an Arabic sentence may start with "Python"."""
    if not _ANY_RTL.search(text):
        return "ltr"
    words = [bool(first) for first in _WORD.findall(text)]
    lead = 2 * sum(words) - len(words)
    return "rtl" if lead > 0 or (lead == 0 and any(words[:1])) else "ltr"


def exactly(text: str, running: str = "ltr") -> Markup:
    """With a mark for every invisible character, those that are part of a word's spelling too."""
    return _marking(_ANY_HIDDEN, text, _with_rtl_apart if running == "ltr" else _with_latin_endings)


def words(text: str, running: str = "ltr") -> Markup:
    """Part of a line of prose that runs in the direction ``running``."""
    return _marking(_HIDDEN, text, escape if running == "ltr" else _with_latin_endings)


def source_code(text: str) -> Markup:
    """For a line that runs from the left."""
    return _marking(_HIDDEN, text, _with_rtl_apart)


def _with_rtl_apart(text: str) -> Markup:
    """Left alone, a Hebrew string changes places with the argument after it."""
    return _wrapping(_RTL_PHRASE, text, Markup("<bdi>{}</bdi>"))


def _with_latin_endings(text: str) -> Markup:
    """Left alone in a line that runs from the right, C++ is shown as ++C."""
    return _wrapping(_LATIN_ENDING, text, Markup('<span class="latin">{}</span>'))


def _wrapping(pattern: regex.Pattern[str], text: str, wrapper: Markup) -> Markup:
    return Markup().join(
        wrapper.format(part) if n % 2 else part for n, part in enumerate(pattern.split(text, _MOST_ELEMENTS))
    )


def _marking(hidden: regex.Pattern[str], text: str, show: Callable[[str], Markup]) -> Markup:
    """Past ``_MOST_ELEMENTS``, the marks are bare text."""
    *parts, rest = hidden.split(text, _MOST_ELEMENTS)
    marked = Markup().join(_mark(part) if n % 2 else show(part) for n, part in enumerate(parts))
    return marked + show(hidden.sub(lambda run: f"\u27e8{_spelt(run[0])}\u27e9", rest))


def _mark(run: str) -> Markup:
    return Markup(MARK + ' title="{}">{}</bdi>').format(unicodedata.name(run[0], "invisible").lower(), _spelt(run))


def _spelt(run: str) -> str:
    said = []
    for character, group in groupby(run, lambda one: "" if ord(one) in _TAGS else one):
        same = list(group)
        if character:
            said.append(f"U+{ord(character):04X}" + f"\u00d7{len(same)}" * (len(same) > 1))
        else:
            said.append("hidden text: " + "".join(chr(ord(tag) - 0xE0000) for tag in same))
    return " ".join(said)
