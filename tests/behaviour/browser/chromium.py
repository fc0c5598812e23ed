"""Chromium with no window and no network, driven through Selenium.

    page.open(vero.folder / "r.html", "#view=graph")
    assert page.texts(".box .name") == ["login", "order"]
    page.press("j", Keys.ENTER)
    page.wait_for("#task h2", "login")

Closing a report checks that it logged no error and asked for nothing but its own file.
As a program, this file takes the paths of a report and of a picture to make of it.
"""

import base64
import json
import os
import shutil
import sys
from contextlib import closing
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

DESKTOP, PHONE = (1280, 800), (360, 740)
FLAGS = ("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update",
         "--disable-dev-shm-usage", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND")


def find_program(name):
    path = shutil.which(name)
    assert path, f"{name} is missing: run scripts/install-packages browser"
    return path


class Page:
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = find_program("chromium")
        # As root, Chromium starts only without its sandbox.
        for flag in FLAGS + ("--no-sandbox",) * (os.geteuid() == 0):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        self.driver = webdriver.Chrome(options=options,
                                       service=Service(find_program("chromedriver")))
        self._url = None

    def open(self, path, address="", size=DESKTOP, scheme="light"):
        self.close_report()
        command = self.driver.execute_cdp_cmd
        command("Emulation.setDeviceMetricsOverride", {
            "width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": size == PHONE})
        command("Emulation.setEmulatedMedia",
                {"features": [{"name": "prefers-color-scheme", "value": scheme}]})
        self._url = Path(path).resolve().as_uri()
        self.driver.get(self._url + address)

    def close_report(self):
        self.driver.get("about:blank")
        errors = self.errors()
        events = [json.loads(entry["message"])["message"]
                  for entry in self.driver.get_log("performance")]
        asked = {event["params"]["request"]["url"] for event in events
                 if event["method"] == "Network.requestWillBeSent"}
        url, self._url = self._url, None
        assert not url or (errors, asked) == ([], {url}), (errors, asked)

    def errors(self):
        """Those since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def evaluate(self, expression, *arguments):
        return self.driver.execute_script(f"return {expression}", *arguments)

    def texts(self, selector):
        return self.evaluate(
            "[...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility())"
            ".map(e => e.textContent)", selector)

    def boxes(self, selector):
        """The left, right, top and bottom of each."""
        return self.evaluate("[...document.querySelectorAll(arguments[0])]"
                             ".map(e => e.getBoundingClientRect().toJSON())", selector)

    def focused(self):
        return self.evaluate("document.activeElement.textContent")

    def until(self, condition):
        WebDriverWait(self.driver, 30, 0.02).until(lambda _: condition())

    def wait_for(self, selector, words=""):
        self.until(lambda: any(words in text for text in self.texts(selector)))

    def go(self, address):
        """Returns once the page, whose listener was there first, has followed."""
        self.driver.execute_async_script(
            "addEventListener('hashchange', () => arguments[1](), {once: true});"
            "location.hash = arguments[0]", address)

    def click(self, selector):
        self.driver.find_element(By.CSS_SELECTOR, selector).click()

    def press(self, *keys):
        ActionChains(self.driver, duration=0).send_keys(*keys).perform()

    def save_picture(self, path):
        Path(path).write_bytes(base64.b64decode(self.driver.get_screenshot_as_base64()))

    def close(self):
        self.driver.quit()


if __name__ == "__main__":
    with closing(Page()) as page:
        page.open(sys.argv[1], size=(1080, 920))
        page.save_picture(sys.argv[2])
