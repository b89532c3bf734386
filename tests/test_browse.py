"""The pages for people, in headless Chromium."""

import functools
import shlex
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from harness.browser import MARKUP, Browser
from harness.clients import pip_install
from harness.mirror import INDEX, Mirror
from harness.upstream import Upstream
from harness.wheels import ARM, X86
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By

PAGE = f"browse/{INDEX}/index.html"
CUBLAS, ALIAS = "nvidia-cublas 13.0.0.19", "nvidia-cublas-cu13 13.0.0.19"
OLD_CUDNN, CUDNN = "nvidia-cudnn-cu13 9.12.0.46", "nvidia-cudnn-cu13 9.13.0.50"
NCCL, HELPER = "nvidia-nccl-cu13 2.27.7", "helper 1.0"
EVERY_ROW = [HELPER, CUBLAS, ALIAS, CUDNN, OLD_CUDNN, NCCL]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Two syncs, with a rename, an upgrade, a yank, gaps and an error."""
    upstream = Upstream()
    mirror = Mirror(tmp_path_factory.mktemp("site") / "my mirror", upstream.url)
    mirror.settings["platforms"] = "linux_x86_64, linux_aarch64"
    for tag in (X86, ARM):
        upstream.add("nvidia-cublas", "13.0.0.19", tag=tag, payload=300_000, summary=MARKUP)
        upstream.add("nvidia-cudnn-cu13", "9.12.0.46", tag=tag, payload=50_000)
        upstream.add("nvidia-cudnn-cu13", "9.13.0.50", ["nvidia-cublas"], tag=tag, payload=50_000)
    upstream.add("nvidia-nccl-cu13", "2.27.7", tag=X86, payload=100_000)
    upstream.add("helper", "1.0", python=">=3.12")
    pins = ["nvidia-cublas-cu13==13.0.0.19", "nvidia-nccl-cu13", "helper"]
    mirror.pin(*pins, "nvidia-cudnn-cu13==9.12.0.46", stage="experimental")
    mirror.pin("helper==2.0", index="tools")
    mirror.sync(code=1)
    for dist in upstream.dists.values():
        dist.yanked = MARKUP if dist.version == "9.12.0.46" else None
    mirror.pin(*pins, "nvidia-cudnn-cu13==9.13.0.50")
    mirror.sync(code=1)
    upstream.close()
    return mirror


@pytest.fixture(scope="module")
def served(site):
    """The root, under a prefix."""
    handler = functools.partial(SimpleHTTPRequestHandler, directory=site.folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/public"
        server.shutdown()


@pytest.fixture
def browser(chromium, site):
    yield Browser(chromium, site.root)
    assert chromium.get_log("browser") == []


def test_the_front_page(browser):
    browser.open("index.html")
    first, second = browser.texts(".matrix tbody tr")
    assert first.startswith(f"{INDEX} 5 projects experimental 13.0 9.13.0.50 2.27.7 linux_x86_64")
    assert "Python 3.10\N{EN DASH}3.14" in first
    assert "just now" in first or "minute" in first
    assert second.endswith("none yet 1 error")
    assert "had errors" in browser.one(".state").text
    assert any("error tools.txt:1: helper" in text for text in browser.texts(".problems li"))
    browser.one(".matrix a").click()
    browser.wait_until(lambda: browser.driver.title.startswith(INDEX))


def test_the_table_explains_each_release(browser):
    browser.open(PAGE)
    assert browser.rows() == EVERY_ROW
    rows = dict(zip(EVERY_ROW, browser.texts(".releases tbody tr"), strict=True))
    assert "also installs as nvidia-cublas-cu13" in rows[CUBLAS]
    assert f"needed by {CUDNN}" in rows[CUBLAS]
    assert "alias of nvidia-cublas" in rows[ALIAS]
    assert "pinned in nightly-cu130.txt:4" in rows[CUDNN]
    assert "2 files linux_x86_64 linux_aarch64" in rows[CUDNN]
    assert "kept from an earlier change" in rows[OLD_CUDNN]
    assert "linux_x86_64 no linux_aarch64" in rows[NCCL]
    assert "linux_x86_64 · 3.12\N{EN DASH}3.14" in rows[HELPER]
    assert f"upgraded {OLD_CUDNN} → 9.13.0.50" in browser.texts(".history > li")[0]


def test_tiles_are_as_large_as_their_projects(browser, site):
    browser.open(PAGE)
    areas = {tile.text.split()[0]: tile.rect for tile in browser.all("a.tile") if tile.text}
    areas = {name: box["width"] * box["height"] for name, box in areas.items()}
    sizes = dict(site.query("SELECT project, sum(size) FROM index_files GROUP BY project"))
    for name in ("nvidia-cublas", "nvidia-cudnn-cu13", "nvidia-nccl-cu13"):
        share = sizes[name] / sum(sizes.values())
        assert areas[name] / sum(areas.values()) == pytest.approx(share, abs=0.02)


def test_markup_is_shown_as_text(browser):
    browser.open(PAGE)
    assert browser.texts(".summary") == [MARKUP]
    assert browser.texts(".why .error") == [f"yanked: {MARKUP}"]
    assert MARKUP in browser.one(".history").text
    assert browser.all("img") == []


def test_filtering_by_keyboard(browser):
    browser.open(PAGE)
    browser.press("/", "NVIDIA_cudnn==9.12")
    assert browser.rows() == [OLD_CUDNN]
    assert browser.one("#matches").text.startswith("1 shown")
    browser.driver.refresh()
    assert browser.rows() == [OLD_CUDNN]
    browser.press("/", "nothing")
    assert browser.rows() == []
    assert browser.one("#no-match").is_displayed()
    browser.press(Keys.ESCAPE)
    assert browser.rows() == EVERY_ROW
    browser.press(Keys.TAB, Keys.RIGHT, Keys.RIGHT)
    assert browser.rows() == [HELPER, NCCL], "gaps"
    browser.press(Keys.RIGHT)
    assert browser.rows() == [CUBLAS, ALIAS], "renamed"
    browser.press(Keys.RIGHT)
    assert browser.rows() == [OLD_CUDNN], "yanked"


def test_a_tile_leads_to_its_rows_through_a_filter(browser):
    browser.open(f"{PAGE}?q=nccl")
    assert browser.rows() == [NCCL]
    browser.one("a.tile").click()
    assert browser.rows() == EVERY_ROW
    assert browser.one(":target").get_attribute("id") == "project-nvidia-cublas"


@pytest.mark.parametrize("has_clipboard_api", [True, False])
def test_copying(browser, served, has_clipboard_api):
    browser.open(f"{served}/{PAGE}")
    tool = "pip" if has_clipboard_api else "uv"
    if not has_clipboard_api:
        browser.driver.execute_script("delete Navigator.prototype.clipboard")
    button = browser.one(f"[data-copy={tool}-line]")
    button.send_keys(Keys.ENTER)
    browser.wait_until(lambda: button.get_attribute("class") == "used")
    command = {"pip": "pip", "uv": "uv pip"}[tool]
    assert browser.paste().startswith(f"{command} install --index-url {served}/{INDEX}/ ")


def test_the_pip_line_installs_over_file_urls(browser):
    browser.open(PAGE)
    *command, url, project = shlex.split(browser.one("#pip-line").text)
    assert command == ["pip", "install", "--index-url"]
    foreign = ["--platform=manylinux_2_27_x86_64", "--python-version=3.12", "--only-binary=:all:"]
    assert any(name.startswith(f"{project}==") for name in pip_install(url, project, *foreign))


@pytest.mark.parametrize("page", ["index.html", "browse/index.html", PAGE])
def test_every_link_leads_to_something_in_the_tree(browser, site, page):
    browser.open(page)
    script = "return [...document.querySelectorAll('[href], [src]')].map((e) => e.href || e.src)"
    urls = [urlsplit(url) for url in browser.driver.execute_script(script)]
    assert len(urls) > 5
    for url in [url for url in urls if url.scheme != "data"]:
        target = Path(unquote(url.path))
        assert url.scheme == "file"
        assert target.is_relative_to(site.root)
        assert target.is_file()
        assert not url.fragment or f'id="{url.fragment}"' in target.read_text()


def test_without_javascript(browser):
    browser.open(PAGE, script=False)
    assert len([text for text in browser.texts(".releases tbody tr") if text]) == len(EVERY_ROW)
    assert f"--index-url MIRROR_URL/{INDEX}/ " in browser.one("#pip-line").text
    assert browser.one("#address-note").is_displayed()
    assert browser.one("time").text.endswith(" UTC")
    assert not any(control.is_displayed() for control in browser.all("button, input"))


@pytest.mark.parametrize("page", ["index.html", PAGE])
def test_a_phone_needs_no_sideways_scrolling(browser, page):
    browser.open(page, width=340)
    script = """return [...document.querySelectorAll("html, .card")]
                  .filter((box) => box.scrollWidth > box.clientWidth).length"""
    assert browser.driver.execute_script(script) == 0


@pytest.mark.parametrize(("scheme", "light_page"), [("light", True), ("dark", False)])
def test_light_and_dark(browser, scheme, light_page):
    browser.open("index.html", scheme=scheme)

    def is_light(name):
        colour = browser.one("body").value_of_css_property(name)
        return int(colour.split("(")[1].split(",")[0]) > 128

    assert (is_light("background-color"), is_light("color")) == (light_page, not light_page)


def test_the_public_url_is_used_when_set(mirror):
    mirror.settings["public_url"] = "https://whl.example/cuda/"
    mirror.pin()
    mirror.sync()
    page = (mirror.root / PAGE).read_text()
    assert page.count(f">https://whl.example/cuda/{INDEX}/<") == 2
    assert "MIRROR_URL" not in page


def test_no_credentials_and_no_local_paths(mirror, upstream, tmp_path):
    private = tmp_path / "private folder"
    private.mkdir()
    upstream.add("a", "1.0")
    lines = ["a", "absent", "local-absent", f"-r '{private}/gone.txt'", f"-e {private}/project"]
    lines += ["b @ https://me:hunter2@files.example/private/b-1-py3-none-any.whl"]
    (private / "pins.txt").write_text("\n".join(lines))
    mirror.settings["upstream"] = upstream.url.replace("//", "//me:hunter2@")
    mirror.extra = f"[upstream local]\nurl = {private.as_uri()}\nprojects = local-*\n"
    mirror.pin()
    mirror.write("pins/nightly-cu130.txt", f"-r '{private}/pins.txt'")

    assert "private" in mirror.sync(code=1).stderr
    for name in ("index.html", PAGE):
        page = (mirror.root / name).read_text()
        assert all(f"pins.txt:{line}" in page for line in range(2, 7))
        for secret in ("hunter2", "private", "folder/", tmp_path.name, tmp_path.parent.name):
            assert secret not in page


def test_an_extra_stylesheet(chromium, mirror):
    def colour():
        Browser(chromium, mirror.root).open(PAGE)
        return chromium.find_element(By.CSS_SELECTOR, "body").value_of_css_property("color")

    source = mirror.write("our look.css", "\N{ZERO WIDTH NO-BREAK SPACE}:root { --text: #010203 }")
    mirror.settings["stylesheet"] = source.name
    mirror.pin()
    mirror.sync()
    assert colour() == "rgba(1, 2, 3, 1)"
    source.write_text(":root {}", encoding="utf-16")
    assert "it is not UTF-8" in mirror.sync().stderr
    source.unlink()
    assert "our look.css" in mirror.sync().stderr
    assert colour() == "rgba(1, 2, 3, 1)"
    del mirror.settings["stylesheet"]
    mirror.sync()
    assert [path.name for path in mirror.root.glob("browse/*.css")] == ["pinwheel.css"]
    assert chromium.get_log("browser") == []
