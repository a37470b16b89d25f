"""Debian's Firefox, driven by WebDriver BiDi. Playwright drives only its own build."""

import json
import os
import subprocess
from contextlib import contextmanager, suppress
from itertools import count

from websockets.sync.client import connect

from tests.support import wait_for

PAGE_DOWN = "\ue00f"
_PREFERENCES = {
    "dom.w3c_touch_events.enabled": 1,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
}


class BrowserError(Exception):
    pass


class Firefox:
    """One tab."""

    def __init__(self, socket):
        self._socket = socket
        self._ids = count(1)
        self._send("session.new", capabilities={})
        self._tab = self._send("browsingContext.create", type="tab")["context"]

    def _send(self, method, **params):
        self._socket.send(json.dumps({"id": (number := next(self._ids)), "method": method, "params": params}))
        while (reply := json.loads(self._socket.recv(timeout=300))).get("id") != number:
            pass
        if reply["type"] == "error":
            raise BrowserError(reply["message"])
        return reply["result"]

    def open(self, url, *, width, height=800):
        self._send("browsingContext.setViewport", context=self._tab, viewport={"width": width, "height": height})
        self._send("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def value(self, expression):
        script = f"(async () => JSON.stringify((await ({expression})) ?? null))()"
        done = self._send("script.evaluate", expression=script, target={"context": self._tab}, awaitPromise=True)
        if done["type"] != "success":
            raise BrowserError(done["exceptionDetails"]["text"])
        return json.loads(done["result"]["value"])

    def wait_for(self, expression):
        def holds():
            with suppress(BrowserError):  # The page may be on its way out.
                return self.value(expression)

        return wait_for(holds, expression, seconds=120, pause=0.05)

    def centre_of(self, selector):
        """Of the first match that is shown, once it has been scrolled to and nothing covers it."""
        return self.wait_for(f"""(() => {{
          const found = [...document.querySelectorAll({json.dumps(selector)})].find((one) => one.checkVisibility());
          found.scrollIntoView({{ block: "center", behavior: "instant" }});
          const box = found.getClientRects()[0];
          const at = {{ x: Math.round(box.x + box.width / 2), y: Math.round(box.y + box.height / 2) }};
          return !document.getAnimations().length && found.contains(document.elementFromPoint(at.x, at.y)) && at;
        }})()""")

    def press(self, at, pointer, *, times=1):
        """``pointer`` is "touch" or "mouse"."""
        once = [{"type": "pointerMove", **at}, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]
        self._perform(type="pointer", id=pointer, parameters={"pointerType": pointer}, actions=once * times)

    def key(self, key):
        self._perform(type="key", id="keys", actions=[{"type": kind, "value": key} for kind in ("keyDown", "keyUp")])

    def before_each_page(self, function):
        return self._send("script.addPreloadScript", functionDeclaration=function)["script"]

    def forget(self, script):
        self._send("script.removePreloadScript", script=script)

    def _perform(self, **source):
        self._send("input.performActions", context=self._tab, actions=[source])


@contextmanager
def firefox(profile):
    """Start it on a host of a ``Network``, from which it can reach no other."""
    (profile / "user.js").write_text("".join(f'user_pref("{k}", {json.dumps(v)});\n' for k, v in _PREFERENCES.items()))
    command = ["firefox-esr", "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"]
    env = {"PATH": os.environ["PATH"], "HOME": str(profile)}
    with subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            said = profile / "WebDriverBiDiServer.json"
            server = json.loads(wait_for(lambda: said.exists() and said.read_text(), "Firefox to listen", seconds=300))
            address = f"ws://{server['ws_host']}:{server['ws_port']}/session"
            with connect(address, proxy=None, max_size=None, open_timeout=120, ping_interval=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()
