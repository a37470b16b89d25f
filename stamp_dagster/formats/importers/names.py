"""Names an import's judges and labellers. Reports print these names, so none may be an e-mail address."""

import hashlib
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, Self

from stamp_dagster.core.words import ALWAYS_PASS, PANEL, squash
from stamp_dagster.formats.values import as_text

ADDRESS = re.compile(r"\S@[\w.-]+")
DOMAIN_ADDRESS = re.compile(r"\S@[^\W\d][\w-]+\.[^\W\d]{2}")
"""Stricter, for judges: ``pass@k.mean`` and ``claude@20240620`` are not addresses."""
_CONNECTION = re.compile("key|auth|header|timeout|retries|connections|cache")
"""Settings that change how a model is reached, and not what it says."""


@dataclass(frozen=True)
class LoggedJudge:
    """A scorer or an assertion, with the model that graded for it, if any did."""

    name: str
    grader: str = ""
    digest: str = ""
    """Of the grader's settings, which may hold a key and so are never shown."""

    @classmethod
    def graded_by(cls, name: str, models: Iterable[str], settings: Sequence[Mapping[str, Any]]) -> Self:
        # A provider's id may be a URL, with a password before its host or a key in its query.
        grader = "-".join(sorted({re.sub(r"\?.*|(?<=//)[^/]*@", "", model) for model in models}))
        kept = ({k: v for k, v in sorted(one.items()) if not _CONNECTION.search(squash(k))} for one in settings)
        digest = hashlib.sha256(as_text([grader, *sorted(set(map(as_text, filter(None, kept))))]).encode())
        return cls(name, grader[-50:], digest.hexdigest()[:6]) if grader else cls(name)

    @property
    def names(self) -> list[str]:
        """What an option may call it, from the shortest name to the one that no other judge has."""
        with_grader = f"{self.name}-{self.grader}"
        return [self.name, with_grader, f"{with_grader}-{self.digest}"] if self.grader else [self.name]

    @property
    def full_name(self) -> str:
        return self.names[-1]


def shortest_names(judges: Collection[LoggedJudge]) -> dict[str, str]:
    """For each full name, the shortest that tells its judge from those with another grader."""
    graded = [judge for judge in judges if judge.grader]
    uses = Counter(name for judge in graded for name in judge.names)
    return {one.full_name: min(one.names, key=uses.__getitem__) for one in graded}


def as_name(text: str) -> str:
    """The nearest name that a judge may have."""
    name = re.sub(r"[^\w.-]+", "-", text).strip("-._")[:90] or "judge"
    return f"{name}-judge" if name.casefold() in (ALWAYS_PASS, PANEL) else name


def pseudonyms(names: Collection[str], address: re.Pattern[str], kind: str) -> dict[str, str]:
    """A numbered name for each that holds an address. A hash would let a reader confirm a guess."""
    taken = set(map(squash, names))
    free = (name for number in count(1) if squash(name := f"{kind}-{number}") not in taken)
    addresses = sorted(filter(address.search, names), key=str.casefold)
    numbered = {one: next(free) for one in dict.fromkeys(map(str.casefold, addresses))}
    return {one: numbered[one.casefold()] for one in addresses}
