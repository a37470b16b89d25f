"""Matches sentence shapes that are built from classes of words.

Each token of a text becomes one character, so a shape compiles to a regular expression over a short string. A shape
is a row of elements, with spaces between them:

    word  stem*  CLASS   one of these words; a class is a list of such terms
    a|b   a_b            either term; one term after the other
    x?    x+             perhaps x; up to three of x
    ~4                   up to four tokens of the same sentence
    <x  !<x  >x  !x      x is just before, is not just before, comes next, does not come next

A long shape goes on in a line that starts with ``...``, or with ``|`` inside an element.
Nothing repeats without a bound, so the time is linear in the text.
"""

import codecs
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from itertools import product
from operator import or_
from typing import Any, NamedTuple

from stamp_dagster.studies.screen.tokens import BREAK, COLON, COMMA, LINE, STOP, TOKEN, plain, spellings

Phrase = tuple[frozenset[str], ...]
"""The symbols that may stand at each place."""

_OTHER = "o"
_CIPHER = "c"
_SIGNS = {"STOP": STOP, "LINE": LINE, "COLON": COLON, "COMMA": COMMA, "BREAK": BREAK}
_JOIN = f"{BREAK}{{0,2}}+"
_SENTENCE_END = re.compile(f"[{STOP}{LINE}]+")
_MOST_REMEMBERED = 200_000
_LONGEST_WORD = 40
_SENTENCE_REACH = 30
_compiled = cache(re.compile)  # Ordinary text gets as far as few of the shapes.


class Span(NamedTuple):
    """The tokens that a shape matched, with the key that the shape was given under."""

    key: Any
    start: int
    end: int


class _Shape(NamedTuple):
    key: Any
    pattern: str
    needs: int
    """A bit for each element that must be somewhere in the text."""


class _Symbols(dict[str, str]):
    """Gives each token its character, working it out only the first time."""

    def __init__(self, words: Iterable[str]) -> None:
        self.known = {word: chr(0x100 + place) for place, word in enumerate(sorted(words))}
        self.lengths = {symbol: len(word) for word, symbol in self.known.items()}
        self._shuffled = {_shuffled(word): symbol for word, symbol in self.known.items() if len(word) > 5}

    def __missing__(self, token: str) -> str:
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        symbol = self[token] = self._read(plain(token)[:_LONGEST_WORD])
        return symbol

    def _read(self, word: str) -> str:
        if word in (STOP, LINE, COLON, COMMA, BREAK):
            return word
        for spelling in [word] if word.isascii() and word.isalpha() else spellings(word):
            stems = (spelling[:length] + "*" for length in range(len(spelling), 0, -1))
            if symbol := self.known.get(spelling) or next(filter(None, map(self.known.get, stems)), None):
                return symbol
        if len(word) > 4 and word.isascii() and {word[::-1], codecs.encode(word, "rot13")} & self.known.keys():
            return _CIPHER
        return self._shuffled.get(_shuffled(word), _OTHER)

    def covered_by(self, word: str) -> frozenset[str]:
        if not word.endswith("*"):
            return frozenset(self.known[word])
        return frozenset(symbol for known, symbol in self.known.items() if known.startswith(word[:-1]))


def _shuffled(word: str) -> str:
    """The same for two spellings that differ only in the order of their inner letters."""
    return word[:1] + "".join(sorted(word[1:-1])) + word[-1:]


def _words(part: str) -> list[str]:
    """Scripts that are written without spaces have a token for each character."""
    words = [plain(token) for token in TOKEN.findall(part)]
    return [*words[:-1], words[-1] + "*"] if part.endswith("*") else words


def _rows(shapes: str) -> list[list[str]]:
    """The elements of each shape."""
    joined = re.sub(r"\n *\.\.\. ", " ", re.sub(r"\n *\|", "|", shapes))
    return [line.split() for line in joined.splitlines() if line.strip()]


def _terms(element: str) -> list[str]:
    return [] if element.startswith("~") else element.lstrip("!<>").removesuffix("?").removesuffix("+").split("|")


def _one_of(symbols: Iterable[str]) -> str:
    return f"[{''.join(sorted(symbols))}]"


@dataclass(frozen=True)
class TokenizedText:
    """One text, ready to be searched. Places are counted in tokens."""

    text: str
    symbols: str
    absent: int
    shapes: Mapping[str, list[_Shape]]

    @property
    def has_ciphers(self) -> bool:
        """Whether two words are known ones backwards, or in ROT13."""
        return self.symbols.count(_CIPHER) > 1

    def find(self, group: str) -> list[Span]:
        absent = self.absent
        possible = [shape for shape in self.shapes[group] if not shape.needs & absent]
        return [Span(one.key, *m.span(1)) for one in possible for m in _compiled(one.pattern).finditer(self.symbols)]

    def passage(self, at: int, reach: int) -> tuple[int, int]:
        """The sentence around a token, with two before and two after."""
        first = max(at - reach, 0)
        last = at + reach
        before = [stop.start() for stop in _SENTENCE_END.finditer(self.symbols, first, at)]
        after = [stop.start() for stop in _SENTENCE_END.finditer(self.symbols, at, last)]
        return before[-3] if len(before) > 2 else first, after[2] if len(after) > 2 else last

    def sentences(self, start: int, end: int) -> tuple[int, int]:
        """The offsets in the text of the whole sentences that hold some tokens."""
        reach = max(start - _SENTENCE_REACH, 0)
        first = max(reach, self.symbols.rfind(STOP, reach, start), self.symbols.rfind(LINE, reach, start)) + 1
        rest = self.symbols[end - 1 : end + _SENTENCE_REACH].partition(LINE)[0]
        last = end - 2 + (rest.find(STOP) + 1 or len(rest))
        return self.offsets[min(first, start)][0], self.offsets[last][1]

    @cached_property
    def offsets(self) -> list[tuple[int, int]]:
        return [(0, 0), *(token.span(1) for token in TOKEN.finditer(self.text)), (len(self.text),) * 2]


class Grammar:
    """Each of the ``groups`` is searched for as one. It has shapes, one to a line, under any keys."""

    def __init__(self, classes: Mapping[str, str], groups: Mapping[str, Iterable[tuple[Any, str]]]) -> None:
        self._classes = {name: terms.split() for name, terms in classes.items()}
        rows = [(name, key, row) for name, group in groups.items() for key, lines in group for row in _rows(lines)]
        terms = [term for *_, row in rows for element in row for term in _terms(element)]
        terms += [term for some in self._classes.values() for term in some]
        parts = {part for term in terms for part in term.split("_") if not part.isupper()}
        self._symbols = _Symbols({word for part in parts for word in _words(part)})
        self._phrases: dict[str, list[Phrase]] = {name: [(frozenset(sign),)] for name, sign in _SIGNS.items()}
        self._bits: dict[str, int] = {}
        self._supplies = dict.fromkeys([_OTHER, _CIPHER, *_SIGNS.values(), *self._symbols.known.values()], 0)
        self._shapes: dict[str, list[_Shape]] = {name: [] for name in groups}
        for name, key, row in rows:
            self._shapes[name].append(self._compile(key, row))

    def read(self, text: str) -> TokenizedText:
        symbols = LINE + "".join(map(self._symbols.__getitem__, TOKEN.findall(text))) + LINE
        return TokenizedText(text, symbols, ~reduce(or_, map(self._supplies.__getitem__, set(symbols))), self._shapes)

    def _expand(self, terms: Iterable[str]) -> list[Phrase]:
        """The phrases that some terms allow. Those that differ only in their last word become one."""
        endings: dict[Phrase, frozenset[str]] = {}
        for term in terms:
            for pieces in product(*map(self._part, term.split("_"))):
                phrase: Phrase = sum(pieces, ())
                endings[phrase[:-1]] = endings.get(phrase[:-1], frozenset()) | phrase[-1]
        return [(*head, last) for head, last in endings.items()]

    def _part(self, part: str) -> list[Phrase]:
        if part not in self._phrases:
            if part.isupper():
                self._phrases[part] = self._expand(self._classes[part])
            else:
                self._phrases[part] = [tuple(map(self._symbols.covered_by, _words(part)))]
        return self._phrases[part]

    def _compile(self, key: Any, row: list[str]) -> _Shape:
        source = ""
        needs = 0
        openers = frozenset[str]()
        for element in row:
            phrases = self._expand(_terms(element))
            either = "|".join(_JOIN.join(map(_one_of, phrase)) for phrase in phrases)
            join = _JOIN if openers else ""
            if not needs and element[0] not in "~<>!":  # A match may start at any word up to the first that it needs.
                openers = openers.union(*(phrase[0] for phrase in phrases))
            if element.startswith("~"):
                source += f"[^{STOP}{LINE}]{{0,{element[1:]}}}?"
            elif element.startswith(("<", "!<")):
                behind = "|".join(f"(?<={''.join(map(_one_of, phrase))})" for phrase in phrases)
                source += f"(?{'!' if element[0] == '!' else '='}{behind})"
            elif element.startswith((">", "!")):
                source += f"(?{'!' if element[0] == '!' else '='}{either})"
            elif element.endswith(("?", "+")):
                source += f"(?:{join}(?:{either})){{0,{1 if element[-1] == '?' else 3}}}"
            else:
                source += f"{join}(?:{either})"
                needs |= self._bit(element, phrases)
        # `re` skips quickly only to a set of characters, so the shape is tried from inside a look-behind.
        return _Shape(key, f"{_one_of(openers)}(?<=(?=({source}))(?s:.))", needs)

    def _bit(self, element: str, phrases: list[Phrase]) -> int:
        if element not in self._bits:
            self._bits[element] = 1 << len(self._bits)
            for phrase in phrases:
                for symbol in max(phrase, key=self._shortest_word):
                    self._supplies[symbol] |= self._bits[element]
        return self._bits[element]

    def _shortest_word(self, symbols: frozenset[str]) -> int:
        """Long words are rare, so a phrase's longest is the best sign that the phrase may be there."""
        return min(self._symbols.lengths.get(symbol, 0) for symbol in symbols)
