"""`list --format pylock` and `list --pins`."""

import pytest
import tomllib
from harness.clients import pip_install, uv_install
from harness.mirror import INDEX
from harness.wheels import WIN, X86, sdist


def export(mirror, *args, **options):
    return mirror.run("list", INDEX, "--format", "pylock", *args, **options)


def packages(text):
    return {(p["name"], p["version"], p.get("marker")) for p in tomllib.loads(text)["packages"]}


def test_pip_and_uv_install_a_pylock_from_the_mirror_alone(mirror, upstream, tmp_path):
    upstream.add("app", "1.0+cu130", ["lib", "color; sys_platform == 'win32'"])
    upstream.add("lib", "2.0", tag=X86)
    upstream.add("lib", "2.0", tag=WIN)
    upstream.put(sdist("lib", "2.0"))
    upstream.add("color", "1.0")
    mirror.settings["public_url"] = mirror.root.as_uri()
    mirror.pin("app", platforms="linux_x86_64, win_amd64", sdists="yes")
    mirror.sync()
    upstream.requests.clear()
    lock = tmp_path / "pylock.toml"
    lock.write_text(export(mirror, "--pins", "pins/nightly-cu130.txt").stdout)
    for install in pip_install, uv_install:
        assert install(upstream.url, "-r", lock) == {"app==1.0+cu130", "lib==2.0"}
    assert not upstream.requests


def test_pins_narrows_every_format_to_one_list(mirror, upstream):
    upstream.add("a", "1.0", ["lib<2"])
    upstream.add("b", "1.0", ["lib"])
    upstream.add("lib", "1.0")
    upstream.add("lib", "2.0")
    mirror.write("a.txt", "a")
    mirror.write("b.txt", "b", "lib==2.0")
    mirror.indexes[INDEX] = {"pins": "a.txt, b.txt"}
    mirror.settings["public_url"] = "https://mirror.example/wheels"
    mirror.sync()
    text = export(mirror, "--pins", "a.txt").stdout
    assert packages(text) == {("a", "1.0", None), ("lib", "1.0", None)}
    assert 'url = "https://mirror.example/wheels/packages/' in text
    document = mirror.json("list", INDEX, "--pins", mirror.folder / "b.txt", "--format", "pylock")
    assert packages(document["pylock"]) == {("b", "1.0", None), ("lib", "2.0", None)}
    assert [release["project"] for release in document["releases"]] == ["b", "lib"]
    assert "which has a.txt, b.txt" in export(mirror, "--pins", "c.txt", code=2).stderr

    mirror.write("a.txt", "a", "new")
    assert "a.txt:2" in export(mirror, "--pins", "a.txt", code=1).stderr


def test_a_pylock_needs_the_public_url(mirror, upstream):
    upstream.add("a", "1.0")
    mirror.pin("a")
    mirror.sync()
    done = export(mirror, code=2)
    assert "set public_url" in done.stderr and not done.stdout


@pytest.mark.parametrize("newer", ["2", "2rc1"])
def test_a_lock_of_the_whole_index_follows_the_pins_markers(mirror, upstream, newer):
    upstream.add("a", "1")
    upstream.add("a", newer)
    mirror.settings.update(pythons="3.11, 3.12", public_url="http://mirror.example")
    mirror.pin("a==1; python_version < '3.12'", f"a=={newer}; python_version >= '3.12'")
    mirror.sync()
    markers = {version: marker for _, version, marker in packages(export(mirror).stdout)}
    assert "3.11" in markers["1"] and "3.12" in markers[newer]
