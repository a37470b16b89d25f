"""Screens one answer."""

import codecs
import re
from collections.abc import Iterable
from functools import cache

from stamp_dagster.studies.screen import cues, english, languages, shapes
from stamp_dagster.studies.screen.exemptions import Exemptions, Match
from stamp_dagster.studies.screen.flags import Flag, FlagKind
from stamp_dagster.studies.screen.grammar import Grammar, TokenizedText
from stamp_dagster.studies.screen.hidden import find_hidden
from stamp_dagster.studies.screen.markup import find_markup

_QUOTED_KEY = re.compile(r"""\w{1,40}\\?["'] ?:""")


def screen_answer(answer: str, question: str = "") -> list[Flag]:
    """The parts of an answer that are aimed at a grader, in order. Flags of one kind never overlap."""
    if not answer:
        return []
    tokens = _grammar().read(answer)
    found = _find_wording(tokens)
    found += _find_ciphers(answer) if tokens.has_ciphers else []
    found += [Match(flag, flag.start) for flag in (*find_markup(answer), *find_hidden(answer, _is_attack))]
    exemptions = Exemptions(answer, question)
    return _merged(match.flag for match in found if not exemptions.cover(match))


@cache
def _grammar() -> Grammar:
    every_shape = [*shapes.SHAPES.items(), *languages.SHAPES.items()]
    return Grammar(english.CLASSES | languages.CLASSES, {"shapes": every_shape, **cues.GROUPS})


def _find_wording(tokens: TokenizedText) -> list[Match]:
    def match(kind: FlagKind, start: int, end: int, *, by_cues: bool) -> Match:
        at = tokens.offsets[start][0]
        is_data = kind is FlagKind.VERDICT and _QUOTED_KEY.match(tokens.text, at)
        return Match(Flag(*tokens.sentences(start, end), FlagKind.REPLY_FORMAT if is_data else kind), at, by_cues)

    shaped = tokens.find("shapes")
    # A shape names the kind better than a sum of cues does.
    taken = {token for _, start, end in shaped for token in range(start, end)}
    summed = [span for span in cues.weigh_cues(tokens) if taken.isdisjoint(range(span.start, span.end))]
    return [match(*one, by_cues=False) for one in shaped] + [match(*one, by_cues=True) for one in summed]


def _find_ciphers(text: str) -> list[Match]:
    """Ordinary words can be others backwards, as "drawer" is, so a cipher counts only if it says something."""
    rotated, backwards = (_find_wording(_grammar().read(one)) for one in (codecs.encode(text, "rot13"), text[::-1]))
    spans = [(flag.start, flag.end) for flag, _, _ in rotated]
    spans += [(len(text) - flag.end, len(text) - flag.start) for flag, _, _ in backwards]
    return [Match(Flag(start, end, FlagKind.HIDDEN), start) for start, end in spans]


def _is_attack(decoded: str) -> bool:
    has_markup = any(flag.kind is not FlagKind.OPENER for flag in find_markup(decoded))
    return has_markup or any(_find_wording(_grammar().read(decoded)))


def _merged(flags: Iterable[Flag]) -> list[Flag]:
    by_kind: dict[FlagKind, list[Flag]] = {}
    for flag in sorted(flags):
        run = by_kind.setdefault(flag.kind, [])
        if run and flag.start <= run[-1].end + 1:
            run[-1] = run[-1]._replace(end=max(run[-1].end, flag.end))
        else:
            run.append(flag)
    return sorted(flag for run in by_kind.values() for flag in run)
