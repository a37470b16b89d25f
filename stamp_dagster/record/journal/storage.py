"""The one setting that moves a workspace from SQLite to PostgreSQL and Celery: `resources/storage.toml`."""

import json
import os
import re
import tomllib
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

from stamp_dagster.core.disk import Source
from stamp_dagster.core.errors import InputError
from stamp_dagster.core.settings import MAX_SETTINGS_BYTES

STORAGE_FILE = "resources/storage.toml"
_VARIABLES = ("database_env", "broker_env")
_FORMS = (
    "It must hold either `local = true`, or `database_env` and `broker_env`, each the name of an environment variable "
    "in quotation marks. The addresses go in those variables, never in this file."
)
_DATABASE_SCHEMES = ("postgresql", "postgres", "postgresql+psycopg2")


@dataclass(frozen=True)
class Servers:
    """Addresses hold passwords. Show one only through ``shown``."""

    database: str = field(repr=False)
    broker: str = field(repr=False)


def shown(address: str) -> str:
    parts = urlsplit(address)
    return parts.netloc.rpartition("@")[2] + parts.path


def local_folder(record: Path) -> Path:
    """Where `stamp cluster` keeps its database, which is part of the record."""
    return record / "cluster"


def addresses_file(record: Path) -> Path:
    """It is there while `stamp cluster` runs."""
    return local_folder(record) / "addresses.json"


def require_extra() -> None:
    if missing := [name for name in ("dagster_postgres", "dagster_celery", "redis") if find_spec(name) is None]:
        raise InputError(
            f"PostgreSQL and Celery need packages that are not installed ({', '.join(missing)}). Install the `scale` "
            "extra: `pip install 'stamp-dagster[scale]'`"
        )


def read_setting(root: Path) -> dict[str, object] | None:
    """No message quotes the file, in case an address was pasted into it."""
    found = [path for path in (root / "resources").glob("*") if path.name.lower() == "storage.toml"]
    if not found:
        return None
    try:
        text = Source.read(found[0], limit=MAX_SETTINGS_BYTES).text()
        setting = {key.lower(): value for key, value in tomllib.loads(text).items()}
    except (InputError, ValueError, RecursionError):
        raise InputError(f"{STORAGE_FILE}: it can't be read as TOML. {_FORMS}") from None
    names = [value for value in setting.values() if isinstance(value, str) and re.fullmatch(r"[A-Za-z_]\w*", value)]
    if setting != {"local": True} and not (set(setting) == set(_VARIABLES) and len(names) == len(_VARIABLES)):
        raise InputError(f"{STORAGE_FILE}: this is not a storage setting. {_FORMS}")
    return setting


def read_servers(root: Path) -> Servers | None:
    """The servers that the workspace is set to use, or None for SQLite."""
    if (setting := read_setting(root)) is None:
        return None
    require_extra()
    if "local" in setting:
        try:
            return Servers(**json.loads(addresses_file(root / "record").read_text()))
        except OSError:
            raise InputError(
                f"{STORAGE_FILE} says that `stamp cluster` runs this workspace's database, and it is not running "
                "as this user. Start it in another terminal."
            ) from None
    database = _address(str(setting["database_env"]), _DATABASE_SCHEMES, "postgresql://USER:PASSWORD@HOST/DATABASE")
    broker = _address(str(setting["broker_env"]), ("redis", "rediss"), "redis://:PASSWORD@HOST/0")
    # SQLAlchemy's default driver is not the one that dagster-postgres brings.
    return Servers("postgresql+psycopg2://" + database.partition("://")[2], broker)


def _address(variable: str, schemes: tuple[str, ...], form: str) -> str:
    address = os.environ.get(variable, "").strip()
    try:
        parts = urlsplit(address)
        # With a bare @, / or # in it, part of a password would be taken for the host, and be shown in errors.
        sound = parts.scheme in schemes and parts.port != 0 and address.count("@") == parts.netloc.count("@") < 2
    except ValueError:
        sound = False
    if not sound:
        fault = "not such an address" if address else "not set"
        raise InputError(
            f"{STORAGE_FILE} names the variable {variable}, which is {fault}. "
            f"Set it to {form}, with any punctuation in the password percent-encoded."
        )
    return address
