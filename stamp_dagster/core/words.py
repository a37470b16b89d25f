"""The protocol's fixed words, and the rule for names."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

PASS = "PASS"
FAIL = "FAIL"
UNSURE = "UNSURE"

ALWAYS_PASS = "always-pass"
DO_NOTHING = "do-nothing"
"""What stands in always-PASS's place on the other scales."""
PANEL = "panel"
CONSENSUS = "consensus"

# Why a grading has no verdict.
BLANK = "blank"
MISSING = "missing"
WITHHELD = "withheld"
HALTED = "halted"
NOT_ASKED = "not_asked"
GIVEN_UP = "given_up"
OFF_SCALE = "off_scale"
ERROR = "error"
TIMEOUT = "timeout"

NOT_PUBLISHED = "(not published)"

NAME_RULE = "Use up to 100 letters, digits, '.', '_' and '-', starting with a letter or digit."


def is_name(text: str) -> bool:
    """Whether a volume, judge or line may be called this. Names become paths and partition keys."""
    return re.fullmatch(r"[^\W_][\w.-]{0,99}", text) is not None


def is_phrase(text: str) -> bool:
    """Whether this has too many words to be a name or an id, and so may be a draw's or a criterion's text."""
    return len(text.split(maxsplit=2)) > 2


def account_of(model: str) -> str:
    """What the ledger calls a model that answers. No judge can have such a name, even one of the same file's name."""
    return f"model:{model}"


def squash(text: str) -> str:
    """Reduce a header, key or option to its letters and digits: ``Draw ID`` and ``draw_id`` are one."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


def names_spelt(typed: str, names: Iterable[str]) -> list[str]:
    """The name that was typed or, if there is none, those that differ from it only in letter case or punctuation."""
    known = list(names)
    wanted = squash(typed)
    return [typed] if typed in known else [name for name in known if squash(name) == wanted]


def find_name(typed: str, names: Iterable[str]) -> str | None:
    return next(iter(names_spelt(typed, names)), None)


def fold(text: str) -> str:
    """Reduce a cell to the word that it holds: ``Warm.`` and ``warm`` are one."""
    return unicodedata.normalize("NFKC", text).strip().rstrip(".").casefold()


def counted(n: int, noun: str, plural: str = "") -> str:
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"


def unused_prefix(prefix: str, taken: Iterable[str]) -> str:
    """The prefix, lengthened until none of these names begins with it."""
    clashes = [name.casefold() for name in taken]
    while clashes := [name for name in clashes if name.startswith(prefix)]:
        prefix += "x-"
    return prefix


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def on_each(sentences: Mapping[str, str | None], criteria: int) -> str:
    """Join what is said on each criterion, naming them unless it is the same on all."""
    said = {text: [name for name in sentences if sentences[name] == text] for text in sentences.values() if text}
    return " ".join(text if len(names) == criteria else f"On {listed(names)}: {text}" for text, names in said.items())
