"""Headless Chromium, for the pages for people."""

import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

MARKUP = "<img src=x onerror=\"document.title='run'\"> & {{name}}"
CHROMIUM_FLAGS = [
    "--headless=new",
    "--no-sandbox",  # CI runs as root
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def start_chromium():
    binary, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (binary and driver):
        pytest.skip("needs Chromium (Debian: chromium and chromium-driver)")
    options = webdriver.ChromeOptions()
    options.binary_location = binary
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for flag in CHROMIUM_FLAGS:
        options.add_argument(flag)
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


class Browser:
    def __init__(self, driver, root):
        self.driver, self.root = driver, root

    def open(self, page, width=1280, scheme="light", script=True):
        size = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        media = {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", media)
        self.driver.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": not script})
        self.driver.get(page if "://" in page else f"{self.root.as_uri()}/{page}")

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return [" ".join(element.text.split()) for element in self.all(selector)]

    def rows(self):
        return self.driver.execute_script("""
            return [...document.querySelectorAll(".releases tbody tr")]
              .filter((row) => row.offsetHeight)
              .map((row) => ["th a", ".version"].map((s) => row.querySelector(s).textContent))
              .map((parts) => parts.join(" "))""")

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def paste(self):
        self.one("[name=q]").send_keys(Keys.CONTROL, "v")
        return self.one("[name=q]").get_property("value")

    def wait_until(self, condition):
        WebDriverWait(self.driver, 60, 0.02).until(lambda _: condition())
