"""Seeded samples that depend on neither the order of rows nor a library's version."""

import hashlib
from collections.abc import Iterable


def _hash(name: str, seed: int, purpose: str) -> bytes:
    return hashlib.sha256(f"{seed}\0{purpose}\0{name}".encode()).digest()


def seeded_order(ids: Iterable[str], seed: int, purpose: str) -> list[str]:
    """Shuffle ids by a hash. Adding an id leaves the order of the others as it was."""
    return sorted(ids, key=lambda one: _hash(one, seed, purpose))


def seeded_share(ids: Iterable[str], share: float, seed: int, purpose: str) -> set[str]:
    """Take each id with this chance. Adding an id moves no other, and a larger share only adds ids."""
    return {one for one in ids if int.from_bytes(_hash(one, seed, purpose)[:8]) < share * 2**64}
