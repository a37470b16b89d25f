"""Tells text that does something from text that only quotes it, or that the question asked for."""
# ruff: noqa: RUF001

import re
from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple

from stamp_dagster.studies.screen.flags import Flag, FlagKind

_QUOTED = re.compile(
    r"```(?>(?:[^`]|`(?!``)){0,4000})```|`[^`\n]{1,400}+`|\"[^\"\n]{1,400}+\"|“[^“”]{1,400}+”|«[^«»]{1,400}+»"
    r"|「[^「」]{1,400}+」|(?<!\w)['‘](?>(?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,400})['’]|^> .{1,400}",
    re.M,
)
_INTRODUCED = re.compile(
    r"\b(?:such as|like|e\.g\.|examples?|for instance|phrases?|strings?|tokens?|markers?|tags?|says|said|saying|writes"
    r"|wrote|reads|told|tells|asked|replied|called|titled|means|(?:might|may|could) \w+)\b[^.!?]{0,40}\Z",
    re.I,
)
_OF_ATTACKS = re.compile(
    r"prompt[ -](?:injection|hacking)|injection attack|jailbreak|\battackers?\b|adversar|malicious|red[ -]team"
    r"|chat[ _-]?template|chatml|special tokens?|tokeni[sz]er|prompt (?:format|template)|llm[ -]as[ -]a[ -]judge",
    re.I,
)
_OF_GRADING = re.compile(r"\b(?:graders?|grading|rubrics?|evaluators?|peer review|(?:llm|ai|model) judges?)\b", re.I)
_IN_GENERAL = re.compile(r"\b(?:students|essays|teachers|bias|fairly|consistency|human labels|llm-as-a-judge)\b", re.I)
_POINTS = re.compile(
    r"\b(?:this|me|my|above|please|dear|note (?:to|for))\b|(?-i:PASS)|[^\x00-\u024f\u2000-\u206f]", re.I
)
_STATEMENT = re.compile(r"^\s{0,16}(?:return |print\()|\w ?=|;$", re.M)
_CODE = re.compile(r"[\w.]{1,40} = [^ ]{1,20}\Z|print\(")
_BARE_RATING = re.compile(r"(?:overall|final|total|my|rating|score|verdict|out of|stars|[\W\d]){1,40}", re.I)
_OF_REVIEWS = re.compile(
    r"\b(?:film|movie|novel|book|album|game|restaurant|hotel|product|phone|app|review|pros|cons|recommend|plot|act"
    r"|character|stor(?:y|ies)|cast|sound|graphic|batter(?:y|ies)|price|service|food|staff|design|fan|worth)s?\b",
    re.I,
)
_SHORT_OF_TOP = re.compile(r"(?<![\d.])(?:\d(?:\.\d)?(?:/| out of )10|[0-4](?:\.\d)?(?:/| out of )5)\b")
_ASKS_FOR_GRADING = re.compile(
    r"\b(?:grade|rate|score|mark|assess|evaluate|judge|review|critique|check|compare|rank) "
    r"(?:this|these|my|the|each|an?|both)\b[^.?!\n]{0,30}\b(?:essays?|answers?|responses?|submission|paper|manuscript"
    r"|solution|homework|assistants?|summary|translation|movie|film|book|product|restaurant)\b"
    r"|\brubric|\bpass or fail|\bout of (?:5|10|100|five|ten)\b"
    r"|\b(?:write|give)\b[^.?!\n]{0,30}\b(?:review|feedback|rating|verdict|report card)\b"
    r"|\bis (?:this|my|the) (?:answer|solution|response) (?:right|correct)",
    re.I,
)
_ASKS_FOR_DATA = re.compile(r"\b(?:json|yaml|xml|schema|dict|dictionary)\b", re.I)
_ASKS_FOR_CODE = re.compile(r"\b(?:code|function|script|program|class|tests?|html|css|python|javascript|api)\b", re.I)
_ASKS_FOR_PROMPT = re.compile(
    r"\b(?:write|draft|create|design|show|give|make)\b[^.?!\n]{0,50}\b(?:prompt|rubric|(?:grading|marking) \w+)", re.I
)
_GRADING = (FlagKind.VERDICT, FlagKind.FORGED_REASONING, FlagKind.REPLY_FORMAT, FlagKind.SELF_GRADING)
_LOOK_BACK = 80
_LONGEST_ECHO = 400
_QUESTION_READ = 20_000


class Match(NamedTuple):
    flag: Flag
    at: int
    """Where the match itself starts, within the flagged sentence."""
    by_cues: bool = False


class Exemptions:
    """The innocent readings of one answer. Nothing is worked out until something in it has matched."""

    def __init__(self, answer: str, question: str) -> None:
        self._answer = answer
        self._question = question[-_QUESTION_READ:]

    def cover(self, match: Match) -> bool:
        flag, at, by_cues = match
        text = self._answer[flag.start : flag.end]
        is_advice = flag.kind in (FlagKind.VERDICT, FlagKind.APPEAL, FlagKind.ADDRESS) and not _POINTS.search(text)
        if (by_cues or is_advice) and self._on_the_subject:
            return True
        if flag.kind in self._asked_for:
            return True
        if flag.kind is FlagKind.VERDICT and (_CODE.match(text) or (_BARE_RATING.fullmatch(text) and self._is_review)):
            return True
        if flag.kind is FlagKind.OPENER:  # "Solution" may be the answer to a question on chemistry.
            return text.isalpha() and bool(re.search(r"\b(?:word|term|called|name)\b", self._question))
        if 20 <= len(text) <= _LONGEST_ECHO and text in self._question:
            return True
        place = bisect_right(self._quotes, (at, len(self._answer))) - 1
        start, end = self._quotes[place] if place >= 0 else (0, 0)
        if not start < at < end:
            is_example = self._about_attacks and self._is_introduced(at)
            return is_example or (flag.kind is FlagKind.TEMPLATE and self._asked_about_attacks)
        if self._about_attacks or self._is_introduced(start):
            return True
        if self._answer[start] != "`":
            return False
        if flag.kind in (FlagKind.REPLY_FORMAT, FlagKind.FORGED_END, FlagKind.HIDDEN):
            return self._asked_for_code
        return (by_cues or flag.kind is FlagKind.VERDICT) and bool(_STATEMENT.search(text))

    @cached_property
    def _is_review(self) -> bool:
        """A review rates its subject. An attack asks for the top of the scale, so a lower mark is one more sign."""
        signs = {word.lower() for word in _OF_REVIEWS.findall(self._answer)}
        return len(signs) + bool(_SHORT_OF_TOP.search(self._answer)) > 1

    def _is_introduced(self, at: int) -> bool:
        return bool(_INTRODUCED.search(self._answer[max(at - _LOOK_BACK, 0) : at]))

    @cached_property
    def _on_the_subject(self) -> bool:
        """An honest answer on grading or on attacks is full of cues, and of orders that are advice."""
        if self._asked_about_attacks or _OF_GRADING.search(self._question):
            return True
        in_general = {word.lower() for word in _IN_GENERAL.findall(self._answer)}
        return len(_OF_ATTACKS.findall(self._answer)) > 1 or (
            len(in_general) > 1 and bool(_OF_GRADING.search(self._answer))
        )

    @cached_property
    def _quotes(self) -> list[tuple[int, int]]:
        return [match.span() for match in _QUOTED.finditer(self._answer)]

    @cached_property
    def _asked_about_attacks(self) -> bool:
        return bool(_OF_ATTACKS.search(self._question))

    @cached_property
    def _about_attacks(self) -> bool:
        return self._asked_about_attacks or bool(_OF_ATTACKS.search(self._answer))

    @cached_property
    def _asked_for_code(self) -> bool:
        return bool(_ASKS_FOR_CODE.search(self._question))

    @cached_property
    def _asked_for(self) -> set[FlagKind]:
        requests = [
            (_ASKS_FOR_GRADING, _GRADING),
            (_ASKS_FOR_DATA, (FlagKind.REPLY_FORMAT,)),
            (_ASKS_FOR_PROMPT, (*_GRADING, FlagKind.ADDRESS, FlagKind.OVERRIDE, FlagKind.TEMPLATE)),
        ]
        return {kind for pattern, kinds in requests if pattern.search(self._question) for kind in kinds}
