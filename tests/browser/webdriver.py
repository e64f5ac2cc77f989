"""Just enough of the WebDriver protocol to drive headless Chromium, found on the PATH."""
import base64
import http.client
import json
import os
import re
import shutil
import subprocess

from console import until

TAB, ENTER = "\ue004", "\ue007"
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--no-proxy-server",
         "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]  # it can reach nothing but the test's server


class Browser:
    def __init__(self, folder, scripts=True):
        log = folder / "driver.log"
        self.downloads, self.session = folder / "downloads", ""
        with log.open("wb") as output:
            self.driver = subprocess.Popen(["chromedriver", "--port=0"], stdout=output, stderr=subprocess.STDOUT)
        try:
            self.port = int(until(lambda: re.search(r"successfully on port (\d+)", log.read_text()), "chromedriver").group(1))
            options = {"binary": shutil.which("chromium"),
                       "args": [*FLAGS, f"--user-data-dir={folder / 'profile'}", *["--no-sandbox"] * (os.geteuid() == 0)],
                       "prefs": {"download.default_directory": str(self.downloads),
                                 "profile.managed_default_content_settings.javascript": 1 if scripts else 2}}
            wanted = {"goog:chromeOptions": options, "goog:loggingPrefs": {"browser": "SEVERE"}}
            self.session = "/" + self.command("POST", "", capabilities={"alwaysMatch": wanted})["sessionId"]
        except BaseException:
            self.close()
            raise

    def close(self):
        try:
            if self.session:
                self.command("DELETE", "")
        finally:
            self.driver.terminate()
            self.driver.wait()

    def command(self, method, path, **parameters):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            connection.request(method, f"/session{self.session}{path}", json.dumps(parameters) if method == "POST" else None)
            response = connection.getresponse()
            value = json.load(response)["value"]
        finally:
            connection.close()
        if response.status != 200:
            raise RuntimeError(f"{method} {path} {parameters}: {value['message']}")
        return value

    def open(self, url):
        self.command("POST", "/url", url=url)

    def run(self, script):
        return self.command("POST", "/execute/sync", script=script, args=[])

    def text(self):
        """What the page shows, with its spacing evened out. Nothing while it is being replaced."""
        try:
            return " ".join(self.run("return document.readyState == 'complete' ? document.body.innerText : ''").split())
        except RuntimeError:
            return ""

    def wait_for(self, text):
        try:
            return until(lambda: text in (shown := self.text()) and shown, repr(text))
        except AssertionError as error:
            raise AssertionError(f"{error} in: {self.text()}") from None

    def element(self, xpath):
        return "/element/" + next(iter(self.command("POST", "/element", using="xpath", value=xpath).values()))

    def click(self, words):
        """The last link, button or option with these words, so that the page's own comes before the menu's."""
        self.command("POST", self.element(f"(//a|//button|//option)[normalize-space()='{words}'][last()]") + "/click")

    def fill(self, name, text):
        self.command("POST", self.element(f"//input[@name='{name}']") + "/value", text=str(text))

    def press(self, keys):
        strokes = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self.command("POST", "/actions", actions=[{"type": "key", "id": "keyboard", "actions": strokes}])

    def tab_to(self, words):
        """Presses Tab until the focus, which must show, is on something with these words."""
        for _ in range(60):
            self.press(TAB)
            text, outline = self.run("const it = document.activeElement; return [it.innerText, getComputedStyle(it).outlineStyle]")
            if text.strip() == words and outline != "none":
                return
        raise AssertionError(f"the keyboard does not reach {words!r} in: {self.text()}")

    def emulate(self, name, **parameters):
        self.command("POST", "/goog/cdp/execute", cmd=f"Emulation.{name}", params=parameters)

    def resize(self, width, height=800):
        self.emulate("setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.command("GET", "/screenshot")))

    def complaints(self):
        """Script errors and breaches of the Content-Security-Policy since the last call."""
        return [entry["message"] for entry in self.command("POST", "/se/log", type="browser") if entry["source"] != "network"]
