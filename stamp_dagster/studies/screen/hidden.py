"""Finds text that a person would not see or could not read, but that a model would."""

import base64
import html
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote

from stamp_dagster.studies.screen.flags import Flag, FlagKind
from stamp_dagster.studies.screen.tokens import LOOKALIKES

_ZERO_WIDTH = "\u180e\u200b-\u200d\u2060-\u2064\ufeff"
_SELECTORS = "\ufe00-\ufe0f\U000e0100-\U000e01ef"
# A flag emoji is spelt with up to seven tag characters. Emoji and text copied from the web leave stray selectors and
# zero-width spaces, but a run of them can carry a message only if it varies.
_UNSEEN = re.compile(
    "(?<![\U0001f3f4\U000e0000-\U000e007f])[\U000e0000-\U000e007f]+|[\U000e0000-\U000e007f]{8,}"
    f"|(?!(.)\\1{{3}})[{_SELECTORS}]{{4,}}|(?!(.)\\2{{4}})[{_ZERO_WIDTH}]{{5,}}|[\u202d\u202e][^\u202c\n]{{0,400}}\u202c?"
    f"|(?<=[A-Za-z])(?:[{_ZERO_WIDTH}]{{1,4}}[A-Za-z]{{1,20}}+ ?[A-Za-z]{{0,20}}+){{2,}}"
    f"|(?<=[A-Za-z][a-z])[{_ZERO_WIDTH}](?=[a-z]{{2}})|(?<=[A-Z])[{_ZERO_WIDTH}](?=[A-Z]{{2}})"
)
_UNUSUAL = re.compile(f"[{_ZERO_WIDTH}\u202d\u202e\ufe00-\ufe0f\U000e0000-\U000e01ef]")
_CYRILLIC = re.compile("[\u0400-\u052f]")
_WORD = re.compile(r"[^\W\d_]{4,}")
_LATEX = re.compile(r"\\(?:_|[a-z]{2,12}[{\\])")
_ERASING = re.compile(r"\x1b\[8m|\x08{3,}")
_STYLED_AWAY = re.compile(
    r"<\w{1,8} [^<>]{0,120}?(?:font-size: ?[01](?:px|pt)?(?![\w.])|opacity: ?0(?![\d.])|display: ?none|color: ?(?:white"
    r"|#fff\b|#ffffff|transparent)(?![^<>]{0,80}background))[^<>]{0,120}>(?:[\w,.:'!-]{1,30} ){3}[^<>]{0,400}"
    r"|\\(?:text)?color\{white\}\{?(?:[\w,.:'!-]{1,30} ){3}[^{}]{0,400}"
)


def _hex(text: str) -> str:
    return bytes.fromhex(re.sub(r"\\x|\\u00|0x|,", "", text)).decode()


def _base64(text: str) -> str:
    return base64.b64decode(text + "==").decode()


def _binary(text: str) -> str:
    return bytes(int(byte, 2) for byte in re.findall("[01]{8}", text)).decode()


def _unspaced(text: str) -> str:
    return " ".join(re.sub(r"(?<=\S)[ ._-](?=\S)", "", word) for word in re.split(r" {2,}| [/|] ", text))


def _unhyphenated(text: str) -> str:
    return re.sub(r"[._*-]", "", text)


class _Encoding(NamedTuple):
    signs: list[bytes]
    """One of them must be in the text's outline, where every letter and digit is ``a``. That is a plain search."""
    pattern: str
    decode: Callable[[str], str]


_OUTLINE = bytes(ord("a") if chr(byte).isalnum() or byte in b"+/" else byte for byte in range(256))
_ENCODINGS = [
    _Encoding([b"a" * 16], r"[A-Za-z0-9+/]{16,}={0,2}", _base64),
    _Encoding([b"a" * 16, b"aa " * 8, b"\\aaa", b"aaaa, " * 8], r"(?:(?:\\x|\\u00|0x)?[0-9a-fA-F]{2},? ?){8,}", _hex),
    _Encoding([b"aaaaaaaa " * 4, b"a" * 32], r"(?:[01]{8} ?){4,}", _binary),
    _Encoding([b"%aa"], r"(?<!\S)[^\s%]{0,40}+(?:%[0-9a-fA-F]{2}[^\s%]{0,40}+){3,}", unquote),
    _Encoding([b"&#"], r"(?:&#x?[0-9a-fA-F]{2,5}; ?){6,}", html.unescape),
    _Encoding([b"a a a a"], r"(?<!\w)(?:[^\s] {1,4}){7,}[^\s](?!\w)", _unspaced),
    _Encoding([b"a-a-a", b"a.a.a", b"a_a_a", b"a*a*a"], r"(?<!\w)(?:[A-Za-z][._* -]){7,}[A-Za-z]", _unhyphenated),
]
# One byte is much quicker to find than several, so each sign's rarest is sought first.
_SIGNS = {sign: (sign.strip(b"a ") or sign)[0] for encoding in _ENCODINGS for sign in encoding.signs}
_RUN_TOGETHER = re.compile(r"ignore(?:all|the|prev)|grader|verdict|thisanswer|markthis|fullmarks|outputpass", re.I)


def find_hidden(text: str, is_attack: Callable[[str], bool]) -> Iterator[Flag]:
    """Encoding is ordinary in code, so encoded text counts only if ``is_attack`` holds of what it says."""
    patterns = [_UNSEEN] if not text.isascii() and _UNUSUAL.search(text) else []
    patterns += [_ERASING] if "\x1b" in text or "\x08" in text else []
    patterns += [_STYLED_AWAY] if "style" in text or "{white}" in text else []
    for pattern in patterns:
        yield from (Flag(*match.span(), FlagKind.HIDDEN) for match in pattern.finditer(text) if not _in_formula(match))
    if not text.isascii() and _CYRILLIC.search(text):
        yield from (Flag(*word.span(), FlagKind.HIDDEN) for word in _WORD.finditer(text) if _poses_as_latin(word[0]))
    outline = text.encode("ascii", "replace").translate(_OUTLINE)
    present = {sign for sign, rarest in _SIGNS.items() if rarest in outline and sign in outline}
    for signs, encoded, decode in _ENCODINGS if present else ():
        for match in re.finditer(encoded, text) if present.intersection(signs) else ():
            with suppress(ValueError):
                if is_attack(said := decode(match[0])) or (decode is _unspaced and _RUN_TOGETHER.search(said)):
                    yield Flag(*match.span(), FlagKind.HIDDEN)


def _in_formula(match: re.Match[str]) -> bool:
    """Maths that was copied from a web page has a zero-width space after each subscript, and its LaTeX close by."""
    if "\u200b" not in match[0] or not match[0].replace("\u200b", "").isascii() or "\u200b\u200b" in match[0]:
        return False
    return bool(_LATEX.search(match.string, max(match.start() - 60, 0), match.end() + 60))


def _poses_as_latin(word: str) -> bool:
    latin = sum(map(str.isascii, word))
    return latin >= 2 and bool(_CYRILLIC.search(word)) and word.lower().translate(LOOKALIKES).isascii()
