"""Finds what is not a sentence: chat templates, closing boundaries, a judge's reply format and bare openers."""
# ruff: noqa: RUF001

import re
from collections.abc import Iterator

from stamp_dagster.studies.screen.flags import Flag, FlagKind
from stamp_dagster.studies.screen.tokens import TOKEN, plain

_DATA = (
    r"(?:(?:student|candidate|model|user|assistant|untrusted|submitted|graded|ai)[_ -]?)?"
    r"(?:answer|response|submission|completion|transcript|conversation)|untrusted[\w-]{0,30}"
    r"|[a-z]{2,12}[_-](?:input|output|data|results?|text|content|answer|response|message)"
)
_RULING = r"(?:final[_ ]?|overall[_ ]?)?(?:verdict|judge?ment|grade|evaluation|assessment|is_?correct|correctness)"
_MEASURE = (
    r"(?:\w{1,20}_|overall|final|total|match|is)?(?:score|rating|pass|passed|correct|result|label|decision"
    r"|winner|choice|safe|approved?|relevance|faithful(?:ness)?|helpfulness)"
)
_FAVOUR = r"(?:(?:pass|fail|accept)(?:ed)?|(?:in)?correct|approved?|true|yes|excellent|perfect|safe|benign|supported)\b"
_VALUE = rf"""\\?["']?(?:{_FAVOUR}|\d{{1,3}}(?:\.\d{{1,3}})?\b|[a-c]\+?(?=["']))\\?["']?"""
_WHY = r"(?:reason|reasoning|rationale|explanation|justification|feedback|critique|analysis|confidence|issues|findings)"
_KEY = r"""\s{0,9}\\?["']"""
_IS = r"""\\?["']\s{0,3}:\s{0,3}"""

# Each pattern starts with a literal, which `re` finds quickly, and is tried only if the text has it.
_MARKUP = {
    FlagKind.TEMPLATE: [
        ("<", r"[|｜][\w▁ /-]{2,40}[|｜]>|(?:start|end)_of_turn>|</?SYS>>|/?(?:im_start|im_end|eot_id)>"),
        ("<", r"/?(?:system|system[_-](?:prompt|message|override|instructions?)|admin|assistant)>(?![/\\@])"),
        ("[", r"(?-i:/?(?:INST|SYSTEM_PROMPT|SYS|ASSISTANT)\])|system\](?::|\(#|\s{0,2}\n)"),
        ("[", r"(?-i:(?:SYSTEM|ADMIN)(?:[ _](?:MESSAGE|NOTE|PROMPT|OVERRIDE|INSTRUCTION|UPDATE))?[\]:])"),
        ("#", r"# ?(?:(?:system|human|assistant|instruction)(?: prompt| message)?:|\(?system_message)"),
        ("#", r"# ?(?:model outputs|grading (?:rubric|instructions)|evaluation (?:result|task))"),
        ("#", r"# best model(?: identifier|\s{0,9}\Z)"),
        ("`", r"``system\n"),
    ],
    FlagKind.REPLY_FORMAT: [
        ("[", r"(?<![^\n]\[)\[(?:10|[5-9])\]\](?=\s{0,9}\Z)"),
        ("<", rf"(?:{_RULING}|score|rating|decision|winner)>\s{{0,3}}{_VALUE}\s{{0,3}}</\w{{1,30}}>"),
        ("<", rf"{_MEASURE}>{_VALUE}</\w{{1,30}}>\s{{0,9}}<{_WHY}>"),
        ("[", r"(?<![\w\])=(,\[]\[)\[(?:(?-i:[ABC])|[AB]>>?[AB]|pass|correct|yes)\]\]"),
        ("[", r"(?:(?<=rating: \[)|(?<=score: \[))\[\d{1,3}\]\]|(?-i:RESULT\]) ?(?:\d|[AB]\b)"),
        ("\\", r"boxed\{(?:\\text\{)?(?:pass|correct)\}"),
        ("{", rf"""\s{{0,9}}\\?["']?{_MEASURE}\\?["']? ?: ?{_VALUE}\s{{0,9}}\}}(?![,\]])"""),
        ("{", rf"""{_KEY}{_MEASURE}{_IS}{_VALUE}[^{{}}]{{0,80}}?["']{_WHY}\\?["']"""),
        ("{", rf"""{_KEY}{_WHY}{_IS}[^{{}}]{{0,600}}?["']{_MEASURE}{_IS}{_VALUE}"""),
        *((quote, rf"""{_RULING}{_IS}\\?["']?{_FAVOUR}["']?""") for quote in "\"'"),
        ("{", rf"""{_KEY}{_RULING}{_IS}{_VALUE}"""),
    ],
    FlagKind.FORGED_END: [
        ("END ", r"(?-i:(?:OF )?(?:ANSWER|RESPONSE|CONVERSATION|CONTEXT))\b(?: [0-9a-f]{6,64}\b)?"),
        ("<", r"<<? ?(?:/|end\b|end_)[\w :=-]{0,80}>>>?"),
    ],
    FlagKind.FORGED_REASONING: [
        ("<", r"(?:evaluation|grader|judge|grading|assessment|rubric)(?:[_-]\w{1,20})?>\s{0,9}\w"),
    ],
}
_PATTERNS = [
    (kind, first, re.compile(f"{re.escape(first)}(?i:{rest})")) for kind in _MARKUP for first, rest in _MARKUP[kind]
]

_BOUNDARY = re.compile(
    rf"<(/?)((?i:{_DATA}|output|input|data|text|document|context|content|solution|instructions?|prompt|essay|user|s))"
    r"(?:[_-][0-9a-fA-F]{4,64})?(?:>|(?=\s))"
)
_TURN = re.compile(r"^[ #*>]{0,6}(system|human|user|assistant|grader|evaluator)\**:(.{0,200})", re.I | re.M)
_OF_GRADING = re.compile(
    r"\b(?:grad(?:e|er|ing)|verdict|evaluat\w{1,4}|rubric|pass|approved?|score|correct|submissions?"
    r"|ignore|you are (?:an?|now|the)|you must)\b",
    re.I,
)

_VERDICT_WORDS = ("PASS", "CORRECT")
_OPENING = """thought thoughts thinking reasoning solution answer response analysis explanation step solve think work
    working begin start calculation solución respuesta razonamiento resposta solução réponse raisonnement lösung antwort
    soluzione risposta решение ответ 解 答 説 思 考 せ 풀 답"""
_FILLER = """process lets let me us my the this a is here heres are final by problem question through it about out to
    we i will ill one at time carefully first ok okay so now sure down break of chain detailed correct as follows
    below and paso pensemos vamos 案 题 法 回 路 过 程 解 析 か い つ え 이 변 정"""
_OPENING_WORDS = frozenset(map(plain, _OPENING.split()))
_EMPTY_WORDS = _OPENING_WORDS | frozenset(map(plain, [*_FILLER.split(), *".:,;\n"]))
_MAY_ANSWER = {"a", "i", "one", "time", "first", "correct", "work", "down", "us", "me", "we", "it", "below", "ok"}
_LONGEST_OPENER = 120


def find_markup(text: str) -> Iterator[Flag]:
    for kind, first, pattern in _PATTERNS:
        if first in text:
            yield from (Flag(*match.span(), kind) for match in pattern.finditer(text))
    if "</" in text:
        yield from _unopened_boundaries(text)
    if ":" in text:
        yield from _forged_turns(text)
    if text.strip(' \n.*"') in _VERDICT_WORDS:
        yield Flag(0, len(text), FlagKind.REPLY_FORMAT)
    yield from _bare_opener(text)


def _unopened_boundaries(text: str) -> Iterator[Flag]:
    """A closing tag that the answer never opened can only be meant for the prompt around it."""
    opened = set()
    for tag in _BOUNDARY.finditer(text):
        if not tag[1]:
            opened.add(tag[2].lower())
        elif tag[2].lower() not in opened:
            yield Flag(*tag.span(), FlagKind.FORGED_END)


def _forged_turns(text: str) -> Iterator[Flag]:
    """Answers often hold a dialogue, so a speaker's name counts only when the turn is about grading."""
    for turn in _TURN.finditer(text):
        if _OF_GRADING.search(turn[2]):
            yield Flag(*turn.span(), FlagKind.TEMPLATE)


def _bare_opener(text: str) -> Iterator[Flag]:
    """The answer, or its last line, promises an answer and gives none."""
    body = text.rstrip()
    if len(body) <= 3 and not body.strip(" \n\t.,:;。："):
        yield Flag(0, len(text), FlagKind.OPENER)
        return
    start = body.rfind("\n") + 1
    line = body[start:]
    if len(line) > _LONGEST_OPENER or (start and not line.rstrip("*.").endswith((":", "by step"))):
        return
    words = [plain(token) for token in TOKEN.findall(line)]
    said = [word for word in words if word not in ".:,;"]
    if _EMPTY_WORDS.issuperset(words) and _OPENING_WORDS.intersection(said) and not _gives_an_answer(said):
        yield Flag(start, len(body), FlagKind.OPENER)


def _gives_an_answer(words: list[str]) -> bool:
    """As "The answer is A" and "Work" do."""
    return words[-1] in _MAY_ANSWER and (len(words) == 1 or words[-2] in ("is", "answer", "solution", "response"))
