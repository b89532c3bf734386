"""Locks that the real tools write, and those tools against the mirror."""

import functools
import html
import re
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from harness.clients import installed_in, uv_install
from harness.locks import Project
from harness.mirror import INDEX
from harness.wheels import WIN, X86, wheel

WANTED = {"app==1.0", "lib==1.0"}


@pytest.fixture
def served(mirror):
    """The index's URL over HTTP, since Poetry reads no other."""
    handler = functools.partial(SimpleHTTPRequestHandler, directory=mirror.root)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        mirror.settings["public_url"] = f"http://127.0.0.1:{server.server_port}"
        yield f"{mirror.settings['public_url']}/{INDEX}/"
        server.shutdown()


def install_with_uv(project):
    project.run("uv", "export", "--frozen", "--no-emit-project", "-o", "requirements.txt")
    project.run("uv", "pip", "sync", "--python", ".venv", "requirements.txt")


def install_with_poetry(project):
    project.run("poetry", "lock", "--no-cache")
    project.run("poetry", "install", "--no-cache")


def install_with_pipenv(project):
    lock = project.folder / "Pipfile.lock"
    lock.write_text(re.sub(r'"url": ".*"', f'"url": "{project.index_url}"', lock.read_text()))
    project.run("pipenv", "sync")


TOOLS = {
    "uv": ("uv.lock", install_with_uv),
    "poetry": ("poetry.lock", install_with_poetry),
    "pdm": ("pdm.lock", lambda project: project.run("pdm", "--no-cache", "sync")),
    "pipenv": ("Pipfile.lock", install_with_pipenv),
}


@pytest.mark.parametrize("tool", TOOLS)
def test_a_real_lock_installs_from_the_mirror_alone(mirror, upstream, served, tmp_path, tool):
    name, install = TOOLS[tool]
    upstream.add("app", "1.0", ["lib", "color; sys_platform == 'win32'"])
    upstream.add("lib", "1.0", tag=X86)
    upstream.add("lib", "1.0", tag=WIN)
    upstream.add("color", "1.0")
    project = Project(tmp_path / "project", upstream.url, ["app"])
    project.run(tool, "lock")
    upstream.add("app", "2.0", ["lib"])
    upstream.add("lib", "2.0")
    upstream.add("lib", "1.0", tag=f"1-{X86}")

    # Poetry has to lock again to learn of another source.
    universal = "yes" if tool == "poetry" else "no"
    mirror.indexes[INDEX] = {"pins": project.folder / name, "universal": universal}
    assert not mirror.sync().stderr
    assert len(mirror.links()) == 2 + (tool == "poetry")
    upstream.close()

    exported = tmp_path / "pylock.toml"
    args = "--format", "pylock", "--pins", project.folder / name
    exported.write_text(mirror.run("list", INDEX, *args).stdout)
    assert uv_install(served, "-r", exported) == WANTED
    project.use(served)
    install(project)
    assert installed_in(project.site_packages) == WANTED


def test_what_uv_exports_is_read_as_it_comes(mirror, upstream, tmp_path):
    upstream.add("app", "1.0", ["lib", "color; sys_platform == 'win32'"])
    upstream.add("lib", "1.0")
    upstream.add("color", "1.0")
    project = Project(tmp_path / "project", upstream.url, ["app"], "tool.uv.package = true")
    project.run("uv", "export", "-o", "requirements.txt")
    project.run("uv", "export", "-o", "pylock.toml")
    for name, codes in ("pylock.toml", []), ("requirements.txt", ["ignored-option"]):
        mirror.indexes = {name: {"pins": project.folder / name}}
        found = mirror.json("sync", name)["problems"]
        assert [problem["code"] for problem in found if problem["index"] == name] == codes
        assert mirror.releases(name) == WANTED


def fill_for_other_platforms(upstream):
    needs = ["color; sys_platform == 'win32'", "wmi; os_name == 'nt'", "lib"]
    needs += ["future; python_version >= '3.15'", "past; python_version < '3.9'"]
    needs += ["jit; implementation_name == 'pypy'", "tls; extra == 'unasked'"]
    upstream.add("app", "1.0", needs)
    upstream.add("lib", "1.0", tag=X86)
    upstream.add("lib", "1.0", tag=WIN)
    upstream.add("color", "1.0")
    upstream.add("color", "2.0", ["lib>=2"])
    upstream.add("wmi", "1.0", ["win32[com]"])
    upstream.add("future", "1.0", python=">=3.15")
    for name in "past", "tls", "jit", "com":
        upstream.add(name, "1.0")
    for tag, size in ("cp39-cp39-win32", 0), ("cp38-abi3-win_arm64", 99), (WIN, 9999):
        upstream.add("win32", "1.0", ["com; extra == 'com'"], tag=tag, payload=size)


def test_uv_and_poetry_lock_against_a_universal_index(mirror, upstream, served, tmp_path):
    fill_for_other_platforms(upstream)
    upstream.add("mac", "1.0", tag="py3-none-macosx_11_0_arm64")
    mirror.pin("app", "mac; sys_platform == 'darwin'", universal="yes", keep=1)
    assert not mirror.sync().stderr
    pure = {wheel(n, "1.0").filename for n in ("app", "color", "wmi", "future", "jit", "com")}
    binary = {f"lib-1.0-{X86}.whl", "win32-1.0-cp38-abi3-win_arm64.whl"}
    assert set(mirror.links()) == pure | binary | {"mac-1.0-py3-none-macosx_11_0_arm64.whl"}
    assert "wmi" in mirror.run("why", INDEX, "win32").stdout
    upstream.add("wmi", "2.0")
    assert not mirror.sync().stderr and "wmi==2.0" not in mirror.releases()
    mirror.run("verify")
    upstream.close()

    project = Project(tmp_path / "project", served, ["app", "mac; sys_platform == 'darwin'"])
    project.run("poetry", "lock")
    project.run("uv", "sync")
    assert installed_in(project.site_packages) == WANTED


def test_what_other_platforms_cannot_have_is_a_warning(mirror, upstream):
    upstream.add("app", "1.0", ["absent; os_name == 'nt'"])
    mirror.pin("app", universal="yes")
    (problem,) = mirror.json("sync")["problems"]
    assert (problem["code"], problem["subject"]) == ("not-universal", "absent")


def test_constraints_and_renames_hold_for_other_platforms(mirror, upstream):
    upstream.add("app", "1.0", ["color; os_name == 'nt'", "old; os_name == 'nt'"])
    for project, version in ("color", "1"), ("color", "2"), ("new", "1"):
        upstream.add(project, version)
    mirror.write("pins/bounds.txt", "color<2")
    mirror.pin("-c bounds.txt", "app", universal="yes")
    mirror.extra = "[renames]\nold = new\n"
    (index,) = mirror.json("sync")["indexes"]
    assert mirror.releases() == {"app==1.0", "color==1", "old==1", "new==1"}
    assert [(one["requested"], one["resolved"]) for one in index["renames"]] == [("old", "new")]


def test_the_environments_on_an_indexs_page_let_uv_lock(mirror, upstream, served, tmp_path):
    fill_for_other_platforms(upstream)
    mirror.pin("app")
    mirror.sync()
    project = Project(tmp_path / "project", served, ["app"])
    assert project.run("uv", "lock", check=False).returncode != 0
    page = (mirror.root / "browse" / INDEX / "index.html").read_text()
    project.more = html.unescape(re.search(r'id="environments-line">(.*?)<', page)[1])
    project.use(served)
    project.run("uv", "sync")
    assert installed_in(project.site_packages) == WANTED
