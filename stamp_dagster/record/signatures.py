"""SSH signatures, through ssh-keygen."""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from stamp_dagster.core.errors import InputError

NAMESPACE = "stamp-dagster"


def _keygen(*arguments: str | Path, message: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    if not (program := shutil.which("ssh-keygen")):
        raise InputError("Signatures need ssh-keygen. Install OpenSSH's client.")
    return subprocess.run([program, *arguments], input=message, capture_output=True, check=False)


def _fingerprint(output: bytes) -> str | None:
    found = re.search(r"SHA256:\S+", output.decode(errors="replace"))
    return found[0] if found else None


def _cannot_sign(key: Path, done: subprocess.CompletedProcess[bytes]) -> InputError:
    why = done.stderr.decode(errors="replace").strip()
    return InputError(f"{key}: this key can't sign ({why}). Give the path of an SSH private key.")


def fingerprint_of(key: Path) -> str:
    done = _keygen("-l", "-E", "sha256", "-f", key.expanduser().resolve())
    if not (fingerprint := _fingerprint(done.stdout)):
        raise _cannot_sign(key, done)
    return fingerprint


def sign(message: bytes, key: Path) -> str:
    done = _keygen("-Y", "sign", "-n", NAMESPACE, "-f", key.expanduser().resolve(), message=message)
    if done.returncode:
        raise _cannot_sign(key, done)
    return done.stdout.decode()


def signer_of(message: bytes, signature: str, allowed_signers: Path | None = None) -> str | None:
    """The fingerprint of the key that signed this message. None if the signature is bad or the key is not allowed."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "signature")
        path.write_bytes(signature.encode(errors="replace"))
        how: list[str | Path] = ["check-novalidate"]
        if allowed_signers:
            listed = _keygen("-Y", "find-principals", "-s", path, "-f", allowed_signers).stdout.decode(errors="replace")
            how = ["verify", "-f", allowed_signers, "-I", listed.partition("\n")[0]]
        checked = _keygen("-Y", *how, "-n", NAMESPACE, "-s", path, message=message)
    return None if checked.returncode else _fingerprint(checked.stdout)
