"""The pages that installers read."""

import gzip
import hashlib
import json
import shutil
import stat
from urllib.parse import unquote

import pytest
from harness import tree
from harness.clients import pip_install, uv_install
from harness.mirror import INDEX, Mirror
from harness.wheels import sdist

MARKUP = "<script>alert(\"é\")</script> & 'more' \\"


def json_page(mirror, project=""):
    return json.loads((mirror.root / INDEX / project / "index.json").read_text())


def installer_pages(mirror):
    return tree.fingerprint(mirror.root / INDEX)


def test_a_link_says_all_that_installers_use(mirror, upstream):
    dist = upstream.add("Torch", "2.10.0+cu130", python=">=3.10,<4")
    mirror.pin("torch==2.10.0+cu130")
    mirror.sync()

    path = f"packages/{dist.sha256[:2]}/{dist.sha256}/torch-2.10.0%2Bcu130-py3-none-any.whl"
    attributes = mirror.links()[dist.filename].attributes
    assert attributes.pop("data-upload-time").startswith("2025-08-04T12:00:00")
    assert attributes == {
        "href": f"../../../{path}#sha256={dist.sha256}",
        "data-requires-python": ">=3.10,<4",
        "data-core-metadata": f"sha256={hashlib.sha256(dist.metadata).hexdigest()}",
    }
    assert '"&gt;=3.10,&lt;4"' in (mirror.root / INDEX / "torch/index.html").read_text()


def test_json_agrees_with_html(mirror, upstream):
    upstream.add("a", "1.9", python=">=3.8")
    upstream.add("a", "1.10")
    source = upstream.put(sdist("a", "1.10"))
    mirror.pin("a==1.9", "a==1.10", sdists="yes")
    mirror.sync()

    page, links = json_page(mirror, "a"), mirror.links()
    assert (page["meta"], page["name"]) == ({"api-version": "1.1"}, "a")
    assert page["versions"] == ["1.9", "1.10"]
    assert [file["filename"] for file in page["files"]] == list(links)
    assert set(links) == set(upstream.dists)
    for file in page["files"]:
        link = links[file["filename"]]
        metadata = file.get("core-metadata") and f"sha256={file['core-metadata']['sha256']}"
        assert (mirror.root / INDEX / "a" / unquote(file["url"])).resolve() == link.path
        assert file["hashes"] == {"sha256": link.sha256}
        assert file["size"] == link.path.stat().st_size
        assert file["upload-time"] == link.attributes["data-upload-time"]
        assert file.get("requires-python") == link.attributes.get("data-requires-python")
        assert metadata == link.attributes.get("data-core-metadata")
        assert (metadata is None) == (file["filename"] == source.filename)
        assert "dist-info-metadata" not in file
    assert json_page(mirror)["projects"] == [{"name": "a"}]
    mirror.assert_whole()


def test_each_page_has_a_gz_and_is_the_same_on_every_mirror(mirror, upstream, tmp_path):
    upstream.add("a", "1.0")
    twin = Mirror(tmp_path / "twin", upstream.url)
    for each in (mirror, twin):
        each.pin("a")
        each.sync()

    assert len(installer_pages(mirror)) == 8
    for path in installer_pages(mirror):
        data = path.read_bytes()
        assert data == (twin.root / path.relative_to(mirror.root)).read_bytes()
        if path.suffix == ".gz":
            assert gzip.decompress(data) == path.with_suffix("").read_bytes()
            assert data[3:8] == bytes(5), "the header has a name or a time"


@pytest.mark.parametrize("reason", ["", MARKUP])
def test_a_yank_reason_stays_text(mirror, upstream, reason):
    dist = upstream.add("a", "1.0")
    dist.yanked = reason
    mirror.pin("a==1.0")
    mirror.sync()

    assert mirror.links()[dist.filename].attributes["data-yanked"] == reason
    assert json_page(mirror, "a")["files"][0]["yanked"] == (reason or True)
    assert "<script" not in (mirror.root / INDEX / "a/index.html").read_text()


@pytest.mark.parametrize("install", [pip_install, uv_install])
def test_a_moved_tree_installs_over_file_urls(mirror, upstream, tmp_path, install):
    upstream.add("a", "1.0+cu130", ["b"])
    upstream.add("b", "1!2.0")
    mirror.pin("a")
    mirror.sync()
    upstream.close()

    moved = tmp_path / "usb stick" / "whl"
    shutil.move(mirror.root, moved)
    assert install((moved / INDEX).as_uri(), "a") == {"a==1.0+cu130", "b==1!2.0"}


def test_an_empty_index_has_a_page(mirror):
    mirror.pin()
    mirror.sync()
    assert json_page(mirror)["projects"] == []
    assert "<a " not in (mirror.root / INDEX / "index.html").read_text()


def test_indexes_nest(mirror, upstream):
    upstream.add("a", "1.0")
    upstream.add("b", "1.0")
    mirror.pin("a", index="nightly")
    mirror.pin("b")
    mirror.sync()
    mirror.sync("nightly")
    mirror.run("verify")
    assert mirror.releases("nightly") == {"a==1.0"}
    assert mirror.releases() == {"b==1.0"}
    mirror.assert_whole()


@pytest.mark.parametrize("inner_is_older", [True, False])
def test_a_project_cannot_take_an_inner_indexs_place(mirror, upstream, inner_is_older):
    for name in ("a", "b", "cu130"):
        upstream.add(name, "1.0")
    mirror.pin("b")
    if inner_is_older:
        mirror.sync()
    mirror.pin("a", "cu130", index="nightly")

    assert "cu130" in mirror.sync(code=1).stderr
    assert mirror.releases("nightly") == {"a==1.0"}
    assert mirror.releases() == {"b==1.0"}


def test_all_is_world_readable_whatever_the_umask(mirror, upstream):
    upstream.add("a", "1.0")
    mirror.pin("a")
    mirror.sync(umask=0o077)
    assert mirror.releases() == {"a==1.0"}
    for path in [mirror.root, *mirror.root.rglob("*")]:
        needed = 0o555 if path.is_dir() else 0o444
        assert stat.S_IMODE(path.stat().st_mode) & needed == needed, path


def test_other_peoples_files_stay(mirror, upstream):
    upstream.add("a", "1.0")
    upstream.add("b", "1.0")
    names = ["index.html", "robots.txt", "browse/notes/index.html", f"{INDEX}/a/README"]
    names += [f"{INDEX}/b/index.html", f"{INDEX}/docs/index.html"]
    foreign = [mirror.write(f"public/{name}", "mine") for name in names]
    mirror.pin("a", "b")

    assert f"{INDEX}/b/index.html" in mirror.sync(code=1).stderr
    assert mirror.releases() == {"a==1.0"}
    mirror.pin()
    mirror.block("a")
    mirror.sync()
    mirror.run("verify", "--repair")
    assert not (mirror.root / INDEX / "a/index.html").exists()
    assert [path.read_text() for path in foreign] == ["mine\n"] * len(foreign)


def test_only_pages_that_change_are_written(mirror, upstream):
    for name, version in [("a", "1.0"), ("a", "2.0"), ("b", "1.0")]:
        upstream.add(name, version)
    mirror.pin("a==1.0", "b")
    mirror.sync()
    before = installer_pages(mirror)
    browse = tree.fingerprint(mirror.root / "browse" / INDEX)

    mirror.sync()
    assert installer_pages(mirror) == before
    assert tree.fingerprint(mirror.root / "browse" / INDEX) == browse

    mirror.pin("a==2.0", "b")
    mirror.sync()
    written = {path for path, mark in installer_pages(mirror).items() if mark != before[path]}
    assert written == set((mirror.root / INDEX / "a").iterdir())


def test_a_sync_mends_damaged_pages(mirror, upstream):
    upstream.add("a", "1.0")
    mirror.pin("a")
    mirror.sync()
    whole = {path: path.read_bytes() for path in installer_pages(mirror)}
    (mirror.root / INDEX / "a/index.html").write_text("")
    (mirror.root / INDEX / "a/index.json.gz").write_text("not gzip")
    (mirror.root / INDEX / "index.json").unlink()

    mirror.sync()
    assert {path: path.read_bytes() for path in installer_pages(mirror)} == whole
