"""Hosts on one machine: network namespaces, joined by a bridge that is in a namespace too. It needs root.

Nothing is added to the machine's own network, and no host has a route out of this one.
"""

import ctypes
import os
import signal
import subprocess
import uuid
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

SUBNET = "10.77.0"
_CLONE_NEWNET = 0x40000000


def _run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, f"{' '.join(command)}: {done.stderr}"
    return done.stdout


def _join(namespace):
    if ctypes.CDLL(None, use_errno=True).setns(namespace.fileno(), _CLONE_NEWNET):
        raise OSError(ctypes.get_errno(), "setns failed")


class Network:
    def __init__(self, *hosts):
        self._prefix = f"stamp-{uuid.uuid4().hex[:8]}"
        self.address = {host: f"{SUBNET}.{number}" for number, host in enumerate(hosts, 1)}

    def __enter__(self):
        with ExitStack() as made:
            for host in ("switch", *self.address):
                _run("ip", "netns", "add", self._name(host))
                made.callback(self._remove, host)
            self._ip("switch", "link add bridge0 up type bridge")
            for host, address in self.address.items():
                self._ip("switch", f"link add name {host} type veth peer name eth0 netns {self._name(host)}")
                self._ip("switch", f"link set dev {host} master bridge0 up")
                self._ip(host, f"address add {address}/24 dev eth0")
                self._ip(host, "link set eth0 up")
                self._ip(host, "link set lo up")
            self._made = made.pop_all()
        return self

    def __exit__(self, *_):
        self._made.close()

    @contextmanager
    def on(self, host):
        """Sockets, threads and processes that this thread makes meanwhile are on the host, and stay there."""
        with Path("/proc/thread-self/ns/net").open() as own, Path("/run/netns", self._name(host)).open() as other:
            _join(other)
            try:
                yield
            finally:
                _join(own)

    @contextmanager
    def down(self, host):
        """As if its cable were pulled."""
        self._ip("switch", f"link set dev {host} down")
        try:
            yield
        finally:
            self._ip("switch", f"link set dev {host} up")

    @contextmanager
    def dropping(self, host):
        """The link stays up, and the switch drops each IP packet to or from the host without a word."""
        drops = "".join(f"ip {end} {self.address[host]} drop; " for end in ("saddr", "daddr"))
        self._nft(f"table bridge cut {{ chain through {{ type filter hook forward priority 0; {drops}}}; }}")
        try:
            yield
        finally:
            self._nft("delete table bridge cut")

    def _name(self, host):
        return f"{self._prefix}-{host}"

    def _ip(self, host, command):
        _run("ip", "-n", self._name(host), *command.split())

    def _nft(self, script):
        with self.on("switch"):
            _run("nft", "-f", "-", input=script)

    def _remove(self, host):
        """Any process that is still in the namespace was started by the test."""
        for pid in set(map(int, _run("ip", "netns", "pids", self._name(host)).split())) - {os.getpid()}:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        _run("ip", "netns", "delete", self._name(host))
