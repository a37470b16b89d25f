"""A PostgreSQL and a Redis of the workspace's own, on free loopback ports, each behind a password."""

import os
import pwd
import secrets
import shutil
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from stamp_dagster.automation.cluster.services import Service, free_port, listens
from stamp_dagster.core.errors import InputError
from stamp_dagster.core.settings import LOOPBACK

USER = "stamp"
_DEBIAN = Path("/usr/lib/postgresql")


def postgres_programs(major: str = "*") -> Path | None:
    """The folder that holds `postgres` and `initdb`. Debian keeps one for each major version, off the PATH."""
    debian = sorted(_DEBIAN.glob(f"{major}/bin/initdb"), key=lambda path: float(path.parts[-3]), reverse=True)
    on_path = [Path(found).resolve()] if (found := shutil.which("initdb")) else []
    choices = on_path + debian if major == "*" else debian + on_path
    return choices[0].parent if choices else None


def missing_programs() -> str | None:
    found = {"PostgreSQL": postgres_programs(), "Redis": shutil.which("redis-server")}
    if missing := [name for name, path in found.items() if path is None]:
        return (
            f"{' and '.join(missing)} can't be found. Install Debian's or conda-forge's `postgresql` and "
            "`redis-server`, and put conda-forge's on the PATH."
        )
    return None


def write_private(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(0o600)
    path.write_text(text)


@contextmanager
def postgres(folder: Path, logs: Path) -> Iterator[tuple[Service, str]]:
    """Serve the database in ``folder``, which is made if need be. Yields the service and its address."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    version = folder / "data" / "PG_VERSION"
    port = free_port()
    programs = postgres_programs(version.read_text().strip() if version.exists() else "*")
    assert programs is not None
    if not (folder / "password").exists():
        write_private(folder / "password", secrets.token_hex(24))
    with _unprivileged(folder) as (seen_as, options):
        if not version.exists():
            settings = ["-U", USER, "-A", "scram-sha-256", f"--pwfile={seen_as}/password", "-E", "UTF8", "--no-locale"]
            _initialise([str(programs / "initdb"), "-D", f"{seen_as}/data", *settings], options)
        command = [str(programs / "postgres"), "-D", f"{seen_as}/data", "-h", LOOPBACK, "-p", str(port), "-k", ""]
        command += ["-c", "max_connections=300", "-c", "log_min_error_statement=panic"]  # Statements hold replies.
        probe = [str(programs / "pg_isready"), "-q", "-h", LOOPBACK, "-p", str(port), "-U", USER, "-d", "postgres"]
        with Service(
            "postgres", command, logs, lambda: subprocess.call(probe) == 0, signal.SIGINT, options=options
        ) as service:
            service.wait_until_ready()
            password = (folder / "password").read_text()
            yield service, f"postgresql+psycopg2://{USER}:{password}@{LOOPBACK}:{port}/postgres"


def _initialise(command: list[str], options: dict[str, Any]) -> None:
    try:
        subprocess.run(command, capture_output=True, text=True, check=True, **options)
    except subprocess.CalledProcessError as error:
        raise InputError(f"PostgreSQL could not make its database: {error.stderr.strip()}") from error
    except PermissionError as error:
        raise InputError(f"{command[0]}: PostgreSQL's user can't run it. Install it where any user can.") from error


@contextmanager
def _unprivileged(folder: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """How PostgreSQL, which won't run as root, is to be started, and the path by which it reaches ``folder``."""
    if os.geteuid():
        yield str(folder), {}
        return
    users = {user.pw_name: user for user in pwd.getpwall()}
    user = users.get("postgres") or users["nobody"]
    for path in (folder, *folder.rglob("*")):
        os.lchown(path, user.pw_uid, user.pw_gid)
    # It is handed its own folder, open, so that the folders above (/root, say) can stay closed to it.
    handle = os.open(folder, os.O_RDONLY)
    try:
        identity = {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
        environment = {"PATH": os.defpath}  # Judges' keys are not that user's to read.
        yield f"/proc/self/fd/{handle}", identity | {"pass_fds": [handle], "cwd": "/", "env": environment}
    finally:
        os.close(handle)


@contextmanager
def redis(logs: Path) -> Iterator[tuple[Service, str]]:
    """It keeps nothing on disk: a run whose task is lost is failed, and can be run again."""
    port = free_port()
    password = secrets.token_hex(24)
    settings = logs / "redis.conf"
    write_private(settings, f'bind {LOOPBACK}\nport {port}\nrequirepass {password}\nsave ""\n')
    try:
        with Service(
            "redis", ["redis-server", settings.name], logs, lambda: listens(port), options={"cwd": logs}
        ) as one:
            one.wait_until_ready()
            yield one, f"redis://:{password}@{LOOPBACK}:{port}/0"
    finally:
        settings.unlink(missing_ok=True)
