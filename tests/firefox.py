"""The installed Firefox, driven over WebDriver BiDi. Playwright drives only its own build of it."""

import asyncio
import json
import os
import shutil
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress
from itertools import count

import aiohttp

TAB, ENTER, ESCAPE = "\ue004", "\ue007", "\ue00c"
_PATIENCE_S = 60
# Without names or a proxy, it can reach nothing but this machine.
_PREFERENCES = 'user_pref("network.dns.disabled", true);\nuser_pref("network.proxy.type", 0);\n'


class FirefoxError(Exception):
    pass


def eventually(look, expected=True):
    """Waits for `look` to give what is expected, which may take a redraw or a load."""
    deadline = time.monotonic() + _PATIENCE_S
    while time.monotonic() < deadline:
        with suppress(FirefoxError):
            if look() == expected:
                return
        time.sleep(0.05)
    assert (seen := look()) == expected, f"expected {expected!r}, but saw {seen!r}"


class Firefox:
    """One tab. Elements are found by their role and name, and are worked by real clicks and keys."""

    def __init__(self, run, socket):
        self._run, self._socket, self._numbers = run, socket, count()
        self.errors = []  # Of the page's scripts.
        self._ask("session.new", capabilities={})
        self._ask("session.subscribe", events=["log.entryAdded"])
        self._tab = self._ask("browsingContext.create", type="tab")["context"]
        self._ask("browsingContext.setViewport", context=self._tab, viewport={"width": 1280, "height": 900})

    def open(self, address):
        for url in ("about:blank", address):
            self._ask("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def back(self):
        self._ask("browsingContext.traverseHistory", context=self._tab, delta=-1)

    def reload(self):
        self._ask("browsingContext.reload", context=self._tab, wait="complete")

    def call(self, function, *elements):
        """Calls a JavaScript function with these elements, and gives its result as JSON carries it."""
        answer = self._ask(
            "script.callFunction",
            functionDeclaration=f"(...elements) => JSON.stringify(({function})(...elements) ?? null)",
            arguments=elements,
            awaitPromise=False,
            target={"context": self._tab},
        )
        if answer["type"] != "success":
            raise FirefoxError(answer["exceptionDetails"]["text"])
        return json.loads(answer["result"]["value"])

    def text(self):
        return self.call("() => document.body.innerText")

    def texts(self, role):
        return self.call("(...all) => all.map((each) => each.innerText)", *self._with(role=role))

    def click(self, role, name):
        element = self._find(role, name)
        self.call("(element) => element.scrollIntoView({ block: 'center' })", element)
        move = {"type": "pointerMove", "x": 0, "y": 0, "origin": {"type": "element", "element": element}}
        self._act("pointer", [move, *({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))])

    def choose(self, name, typed):
        """Picks a menu's option by typing its first letters."""
        self.call("(menu) => menu.focus()", self._find("combobox", name))
        self.type(typed)

    def type(self, keys):
        self._act("key", [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")])

    def _find(self, role, name):
        eventually(lambda: bool(self._with(role=role, name=name)))
        return self._with(role=role, name=name)[0]

    def _with(self, **wanted):
        locator = {"type": "accessibility", "value": wanted}
        nodes = self._ask("browsingContext.locateNodes", context=self._tab, locator=locator)["nodes"]
        return [{"sharedId": node["sharedId"]} for node in nodes]

    def _act(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        self._ask("input.performActions", context=self._tab, actions=[source])

    def _ask(self, method, **parameters):
        number = next(self._numbers)
        self._run(self._socket.send_json({"id": number, "method": method, "params": parameters}))
        while (answer := self._run(self._socket.receive_json(timeout=_PATIENCE_S))).get("id") != number:
            if answer["params"]["level"] == "error":
                self.errors.append(answer["params"]["text"])
        if answer["type"] == "error":
            raise FirefoxError(f"{method}: {answer['error']}: {answer['message']}")
        return answer["result"]


@contextmanager
def headless_firefox(profile):
    path = os.environ.get("FIREFOX") or shutil.which("firefox-esr") or shutil.which("firefox")
    if path is None:
        raise RuntimeError("the page is tested in Firefox too: install it, or set FIREFOX to its path")
    (profile / "user.js").write_text(_PREFERENCES)
    command = [path, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    announcement = profile / "WebDriverBiDiServer.json"

    async def connect():
        http = aiohttp.ClientSession()
        opened.callback(lambda: runner.run(http.close()))
        return await http.ws_connect(
            "ws://{ws_host}:{ws_port}/session".format(**json.loads(announcement.read_text()))
        )

    with ExitStack() as opened:
        process = opened.enter_context(subprocess.Popen(command, env=os.environ | {"HOME": str(profile)}))
        opened.callback(process.terminate)
        eventually(lambda: announcement.exists() and announcement.stat().st_size > 0)
        runner = opened.enter_context(asyncio.Runner())
        yield Firefox(runner.run, runner.run(connect()))
