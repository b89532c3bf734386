"""What the pages offer to one who came to install: channels, the picker and the install line."""

import html
import re
import shlex

import pytest
from harness import locks, showcase
from harness.browser import MARKUP, Browser
from harness.clients import pip_install, uv_install
from harness.mirror import INDEX, Mirror
from harness.upstream import Upstream
from harness.wheels import wheel
from selenium.webdriver.support.select import Select


@pytest.fixture(scope="module")
def channels(tmp_path_factory):
    """Own builds in three channels, for two CUDA versions and for the CPU."""
    upstream = Upstream()
    mirror = Mirror(tmp_path_factory.mktemp("channels"), upstream.url)
    mirror.settings |= {"platforms": "linux_x86_64, linux_aarch64, win_amd64", "title": MARKUP}
    showcase.fill(mirror, upstream, ["cu126", "cu130", "cpu"], nights=6, pythons=[312, 313])
    upstream.close()
    return mirror


@pytest.fixture
def visitor(chromium, channels):
    yield Browser(chromium, channels.root)
    assert chromium.get_log("browser") == []


def test_the_front_page_groups_by_channel(visitor):
    visitor.open("index.html", script=False)
    assert visitor.texts(".channel h2") == ["stable", "test", "nightly"]
    assert visitor.texts(".offer")[::3] == [
        "stable/cu126 torch 2.9.1+cu126",
        "test/cu126 torch 2.9.1+cu126",
        "nightly/cu126 torch 2.10.0.dev20251006+cu126",
    ]
    assert not visitor.one("#picker").is_displayed()
    assert visitor.texts("h1, .brand") == [MARKUP, MARKUP]
    assert visitor.all(".stage-stable") == []
    only_x86, both = visitor.texts(".matrix tbody tr")[:2]
    assert "linux_x86_64 Python 3.12\N{EN DASH}3.13" in only_x86
    assert "linux_x86_64 linux_aarch64 Python" in both


@pytest.mark.parametrize(
    ("query", "index", "advice"),
    [
        ("gpu=H100", "stable/cu130", "It needs driver 580 or later."),
        ("gpu=H100&driver=535.183.01", "stable/cu126", "torch 2.9.1+cu126"),
        ("gpu=H100&driver=525", "stable/cu126", "525.60.13"),
        ("gpu=V100", "stable/cu126", "Use stable/cu126"),
        ("gpu=RTX+4090&channel=test", "test/cu130", "Use test/cu130"),
        ("gpu=cpu", "stable/cpu", "torch 2.9.1+cpu"),
        ("gpu=V100&platform=linux_aarch64", None, "No index here suits"),
        ("gpu=B200&driver=570", None, "No index here suits"),
        ("gpu=H100&driver=12.8", None, "as nvidia-smi does"),
        ("gpu=rocm&channel=none", None, "Choose your GPU"),
    ],
)
def test_the_picker_gives_the_line_for_a_machine(visitor, channels, query, index, advice):
    visitor.open(f"index.html?{query}")
    assert advice in visitor.one("#advice").text
    line = f"pip install --index-url {channels.root.as_uri()}/{index}/ torch torchvision"
    assert visitor.texts("#pip-line, #uv-line") == ([line, f"uv {line}"] if index else ["", ""])


def test_picking_by_hand_on_a_phone(visitor):
    visitor.open("index.html", width=340)
    Select(visitor.one("[name=gpu]")).select_by_visible_text("V100")
    Select(visitor.one("[name=channel]")).select_by_visible_text("nightly")
    visitor.driver.refresh()
    assert visitor.texts(".chosen a") == ["nightly/cu126"]
    assert visitor.texts(".verdict")[:3] == ["runs", "no code for this GPU", ""]
    assert visitor.driver.execute_script("return document.documentElement.scrollWidth") <= 340


@pytest.mark.parametrize("install", [pip_install, uv_install])
def test_the_line_of_a_nightly_index_installs_its_newest_builds(visitor, install):
    visitor.open("browse/nightly/cu130/index.html")
    _, _, pre, _, url, *projects = shlex.split(visitor.one("#pip-line").text)
    assert (pre, projects) == ("--pre", ["torch", "torchvision"])
    platform = "--platform=manylinux_2_28_x86_64 --platform=manylinux_2_27_x86_64"
    if install is uv_install:
        platform = "--python-platform=x86_64-manylinux_2_28"
    foreign = [*platform.split(), "--python-version=3.12", "--only-binary=:all:"]
    assert "torch==2.10.0.dev20251006+cu130" in install(url, pre, *projects, *foreign)


@pytest.mark.parametrize("channel", ["stable", "test"])
def test_a_dependency_names_the_wheel_that_needs_it(visitor, channel):
    visitor.open(f"browse/{channel}/cu130/index.html")
    assert visitor.texts("#project-filelock .why") == ["needed by torch 2.9.1+cu130"]
    assert visitor.texts("#project-mpmath .why") == ["needed by sympy 1.14.0"]
    assert "win_amd64" not in visitor.one("main").text


def test_nightlies_fold_into_one_row(visitor):
    visitor.open("browse/nightly/cu130/index.html?q=torchvision+0.10.0.dev20251002")
    assert visitor.rows() == ["torchvision 0.10.0.dev20251006+cu130"]
    summary = visitor.one("#project-torchvision summary")
    assert summary.text.startswith("5 earlier nightlies, ")
    summary.click()
    days = [f"0.10.0.dev2025100{day}+cu130" for day in (5, 4, 3, 2, 1)]
    assert visitor.texts("#project-torchvision details li") == days


def text_of(mirror, pattern, index=INDEX):
    page = (mirror.root / f"browse/{index}/index.html").read_text()
    found = re.findall(pattern, page, re.S)
    return [" ".join(html.unescape(re.sub("<.*?>", "", part)).split()) for part in found]


def test_yanked_nightlies_and_other_releases_keep_their_rows(mirror, tmp_path):
    versions = ["1.0", *(f"1.1.dev{day}" for day in range(1, 7))]
    mirror.pin()
    mirror.run("add", INDEX, *(wheel("app", version).save(tmp_path) for version in versions))
    mirror.run("yank", INDEX, "app==1.1.dev3")
    assert text_of(mirror, '<td><span class="version">(.*?)<') == ["1.1.dev6", "1.1.dev3", "1.0"]


@pytest.mark.parametrize(
    ("pins", "arguments"),
    [
        (["filelock", "jinja2", "torch", "vision"], "torch vision"),
        (["filelock", "jax[cuda]"], "'jax[cuda]'"),
        (["torch", "next==2.0rc1"], "--pre torch next"),
        (["needs-next", "next==1.0"], "--pre needs-next"),
        ([], "PACKAGE"),
    ],
)
def test_the_line_names_the_top_pins(mirror, upstream, pins, arguments):
    for name, version, *requires in [
        ("filelock", "1.0"),
        ("jinja2", "1.0"),
        ("torch", "1.0", "filelock", "jinja2"),
        ("vision", "1.0", "torch"),
        ("jax", "1.0", "filelock; extra == 'cuda'"),
        ("next", "1.0"),
        ("next", "2.0rc1"),
        ("needs-next", "1.0", "next>=2.0rc1"),
    ]:
        upstream.add(name, version, requires)
    mirror.pin(*pins)
    mirror.sync()
    (line,) = text_of(mirror, '"pip-line">(.*?)</code>')
    assert line.replace(f"--index-url MIRROR_URL/{INDEX}/ ", "") == f"pip install {arguments}"


def test_dependencies_do_not_take_the_place_of_a_yanked_project(mirror, upstream, tmp_path):
    upstream.add("filelock", "1.0")
    mirror.pin()
    mirror.run("add", INDEX, wheel("torch", "1.0", ["filelock"]).save(tmp_path))
    mirror.run("yank", INDEX, "torch==1.0")
    assert text_of(mirror, '"pip-line">(.*?)</code>')[0].endswith("/ PACKAGE")


def test_the_line_for_a_lock_leaves_out_what_comes_anyway(mirror, upstream):
    dists = [upstream.add("app", "1", ["large"]), upstream.add("large", "1", payload=9000)]
    mirror.write("uv.lock", locks.uv_lock(dists))
    mirror.indexes[INDEX] = {"pins": "uv.lock"}
    mirror.sync()
    assert text_of(mirror, '"pip-line">(.*?)</code>')[0].endswith("/ app")


def test_platforms_and_pythons_beyond_the_config_are_shown(mirror, upstream):
    upstream.add("app", "1", tag="cp39-cp39-win_amd64")
    upstream.add("app", "1", tag="cp313-cp313t-manylinux_2_28_aarch64")
    mirror.pin("app", platforms="win_amd64, linux_aarch64", pythons="3.9, 3.13t")
    mirror.sync()
    mirror.pin(platforms="linux_x86_64", pythons="3.12")
    mirror.sync()
    assert text_of(mirror, '<td data-label="Platforms".*?</td>', ".") == [
        "linux_aarch64 win_amd64 Python 3.9, 3.13t"
    ]


def test_the_stable_badge_is_there_when_the_config_says_so(mirror):
    mirror.pin(stage="stable")
    mirror.pin(index="plain")
    mirror.sync()
    badge = 'class="badge stage-.*?>(.*?)<'
    assert (text_of(mirror, badge), text_of(mirror, badge, "plain")) == (["stable"], [])
    assert [index["stage"] for index in mirror.json("status")["indexes"]] == ["stable", "stable"]
