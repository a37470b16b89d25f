"""A volume's seal and amendments in the record, and checking its files against them."""

import json
from pathlib import Path

from pydantic import ValidationError

from stamp_dagster.core.changes import ChangesSinceSeal
from stamp_dagster.core.errors import InputError
from stamp_dagster.core.seals import Seal
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.study import Study
from stamp_dagster.core.volume import Volume
from stamp_dagster.record.register import Entry, Register
from stamp_dagster.record.seal_rules import Contents, changes_between, contents_of, planned_arrivals, sha256_of
from stamp_dagster.record.signatures import signer_of

ALLOWED_SIGNERS = "resources/allowed_signers"


def message_of(entry: Entry) -> bytes:
    """What is hashed and signed. The contents are in it by their hash, so it can be published without them."""
    signed = {key: value for key, value in entry.items() if key not in ("format", "digest", "signature", "contents")}
    return json.dumps(signed, sort_keys=True).encode()


def check_chain(entries: list[Entry], volume: str, where: str, allowed_signers: Path | None = None) -> tuple[Seal, ...]:
    """Each entry must be whole, follow the one before it, and be signed by the key that it names."""
    seals: list[Seal] = []
    for number, entry in enumerate(entries):
        what = f"{where}: {f'amendment {number}' if number else 'the seal'}"
        message = message_of(entry)
        signature = str(entry.get("signature", ""))
        signed = signature or entry.get("signer") or (seals and seals[-1].signer)
        if signed and not (entry.get("signer") and signer_of(message, signature) == entry["signer"]):
            raise InputError(f"{what} has no good signature. Restore the record from a backup.")
        if allowed_signers and not signer_of(message, signature, allowed_signers):
            raise InputError(
                f"{what} is not signed by a key in {ALLOWED_SIGNERS}. "
                + ("List its key there, or use one that is." if signed else "An unsigned seal needs that file gone.")
            )
        previous = seals[-1].digest if seals else ""
        expected = {"digest": sha256_of(message), "number": number, "volume": volume, "previous": previous}
        if "contents" in entry:
            expected["contents_sha256"] = sha256_of(entry["contents"])
        edited = InputError(f"{what} was edited after it was made. Restore the record from a backup.")
        if any(entry.get(key) != value for key, value in expected.items()):
            raise edited
        try:
            seals.append(Seal.model_validate(entry))
        except ValidationError:
            raise edited from None
    return tuple(seals)


class SealRecord:
    def __init__(self, workspace: Workspace, volume: str) -> None:
        self.register = Register(workspace.record / "seals" / f"{volume}.jsonl")
        self._arrivals = Register(workspace.record / "seals" / "arrivals" / f"{volume}.jsonl")
        self._volume = volume
        self.name = workspace.relative(self.register.path)
        allowed = workspace.root / ALLOWED_SIGNERS
        self.allowed_signers = allowed if allowed.is_file() else None
        self.entries = self.register.read()
        self.sha256 = sha256_of(self.register.path.read_bytes()) if self.entries else ""
        self.seals = self.check(self.entries)

    def check(self, entries: list[Entry]) -> tuple[Seal, ...]:
        seals = check_chain(entries, self._volume, self.name, self.allowed_signers)
        if not self.allowed_signers and len(keys := {seal.signer for seal in seals} - {""}) > 1:
            raise InputError(
                f"{self.name}: one volume is signed by {' and '.join(sorted(keys))}. Use the key that signed it "
                f"first, or list every key in {ALLOWED_SIGNERS}."
            )
        return seals

    def changes_in(self, volume: Volume[Study]) -> ChangesSinceSeal:
        known = {section: dict(values) for section, values in self.entries[-1].get("contents", {}).items()}
        for entry in self._arrivals.read():
            if entry["after"] == self.seals[-1].digest:
                for section, key, value in entry["rows"]:
                    known.setdefault(section, {})[key] = value
        # An amendment that leaves figures as they stand, such as a new title, must not buy another round of labels.
        sealed: Contents = next((one.get("contents", {}) for one in reversed(self.entries) if one["material"]), {})
        changes = changes_between(known, contents_of(volume))
        arrived = planned_arrivals(changes, known, sealed, volume)
        return ChangesSinceSeal(
            [one for one in changes if one not in arrived], [one for one in changes if one in arrived]
        )

    def keep_arrivals(self, changes: ChangesSinceSeal) -> None:
        """From now on, these labels and verdicts are as fixed as those that were sealed."""
        if changes.arrived:
            rows = [(change.section, change.key, change.after) for change in changes.arrived]
            self._arrivals.append({"after": self.seals[-1].digest, "rows": rows})
