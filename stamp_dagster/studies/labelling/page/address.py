"""Where the page listens, and the address by which browsers may ask for it."""

import errno
import ipaddress
import re
import socket
from dataclasses import dataclass

from stamp_dagster.core.errors import InputError, quote
from stamp_dagster.core.settings import LOOPBACK

_URL = re.compile(r"(https?)://([a-z0-9.-]+|\[[0-9a-f:]+\])(:\d{1,5})?/?")
_USUAL_PORTS = {"http": ":80", "https": ":443"}
_FIND_IT = "Give --share one of this machine's addresses, such as 192.168.1.20. Its network settings list them."


@dataclass(frozen=True)
class Address:
    host: str
    port: int
    url: str = ""
    """The origin of a proxy or tunnel that leads here."""

    @property
    def direct(self) -> str:
        return _origin("http", f"[{self.host}]" if ":" in self.host else self.host, f":{self.port}")

    @property
    def origin(self) -> str:
        """What links start with."""
        return self.url or self.direct

    @property
    def origins(self) -> set[str]:
        """A proxy may pass on the host that it was asked for, or the one that it asks."""
        localhost = [Address("localhost", self.port).direct] if self.host == LOOPBACK else []
        return {self.origin, self.direct, *localhost}

    @property
    def is_encrypted(self) -> bool:
        return self.origin.startswith("https:")


def _origin(scheme: str, host: str, port: str) -> str:
    """As a browser writes it."""
    return f"{scheme}://{host.lower()}{port}".removesuffix(_USUAL_PORTS[scheme])


def read_url(typed: str) -> str:
    if not (found := _URL.fullmatch(typed.lower())):
        raise InputError(f"--url is {quote(typed)}. Give one with no path, such as https://label.example.org.")
    return _origin(found[1], found[2], found[3] or "")


def listen_to_share(host: str, port: int, url: str) -> tuple[socket.socket, Address]:
    try:
        family, *_, place = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
    except (OSError, UnicodeError):
        raise InputError(f"{quote(host)} is not an address. {_FIND_IT}") from None
    if ipaddress.ip_address(place[0]).is_unspecified and not url:
        raise InputError(f"A link can't lead to {quote(host)}. {_FIND_IT} Or add --url, for the links to start with.")
    try:
        listener = socket.create_server(place, family=family)
    except OSError as error:
        if error.errno == errno.EADDRNOTAVAIL:
            raise InputError(f"{quote(host)} is not this machine. {_FIND_IT}") from error
        raise InputError(f"Port {port} can't be used ({error.strerror}). Choose another with --port.") from error
    return listener, Address(host, listener.getsockname()[1], url)


def is_on_network(listener: socket.socket) -> bool:
    return not ipaddress.ip_address(listener.getsockname()[0]).is_loopback
