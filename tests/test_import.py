"""`import` takes an existing index whole, from a URL, from a folder or in place."""

import dataclasses
import hashlib
import json
import os
import signal
import time

import pytest
from harness import tree
from harness.clients import pip_install, uv_install
from harness.hosts import html_page
from harness.mirror import INDEX
from harness.old_tree import Site, anchor, write_index
from harness.proxy import basic
from harness.replies import MB, WHEELS
from harness.upstream import JSON_TYPE, Upstream, stall, status
from harness.wheels import X86, sdist, wheel

WAYS = ["url", "folder", "in-place"]


@pytest.fixture(autouse=True)
def configured(mirror):
    mirror.indexes[INDEX] = {}


@pytest.fixture(params=WAYS)
def old(request, mirror, tmp_path, keep):
    """Writes an old index, and returns the URL to import. `old.folder` is where it lies."""
    way = request.param

    def write(*dists):
        write_index(write.folder, dists)
        return f"{site.origin}/{INDEX}/" if site else write.folder

    write.way = way
    write.folder = (mirror.root if way == "in-place" else tmp_path / "old") / INDEX
    site = keep(Site(tmp_path / "old")) if way == "url" else None
    return write


def changed(dist, **fields):
    return dataclasses.replace(dist, **fields)


def problems(mirror, *args, code=0):
    found = mirror.json("import", *args, code=code)["problems"]
    return [(one["severity"], one["code"]) for one in found]


def test_every_file_comes_with_its_time_and_yank(mirror, old):
    dists = [
        changed(wheel("torch", "1.0", tag="cp27-cp27mu-manylinux1_x86_64"), hashes={}),
        changed(wheel("torch", "2.0+cu130", ["lib"]), upload_time="2021-02-03T04:05:06Z"),
        changed(wheel("torch", "2.1+cu130", ["lib"]), yanked="wrong <results>"),
        changed(wheel("lib", "1.0"), requires_python=">=3.6"),
        changed(lib := wheel("lib", "0.9"), hashes={"md5": hashlib.md5(lib.data).hexdigest()}),
        sdist("lib", "0.8"),
    ]
    url = old(*dists)
    mirror.indexes[INDEX] = {"keep": 1}
    before = tree.fingerprint(mirror.root)
    assert "would add 6 files" in mirror.run("import", INDEX, url, "--dry-run").stdout
    assert tree.fingerprint(mirror.root) == before
    assert problems(mirror, INDEX, url) == []
    links = mirror.links()
    assert {name: link.sha256 for name, link in links.items()} == {
        dist.filename: dist.sha256 for dist in dists
    }
    assert links[dists[1].filename].attributes["data-upload-time"] == "2021-02-03T04:05:06Z"
    assert links[dists[2].filename].attributes["data-yanked"] == "wrong <results>"
    assert links[dists[3].filename].attributes["data-requires-python"] == ">=3.6"
    for dist in dists:
        is_shared = links[dist.filename].path.samefile(old.folder / dist.filename)
        assert is_shared == (old.way == "in-place")
    assert uv_install(mirror.url(), "torch") == {"torch==2.0+cu130", "lib==1.0"}
    assert "no change" in mirror.run("import", INDEX, url).stdout
    assert "warning" not in mirror.run("verify").stderr
    mirror.run("yank", INDEX, "torch==2.1+cu130", "--undo")
    assert "data-yanked" not in mirror.links()[dists[2].filename].attributes


def test_a_bad_file_is_an_error_and_the_next_import_takes_it(mirror, old):
    good, damaged, gone = dists = [wheel("a", version) for version in "123"]
    url = old(*dists)
    (old.folder / damaged.filename).write_bytes(wheel("a", "2", summary="other").data)
    (old.folder / gone.filename).unlink()
    done = mirror.json("import", INDEX, url, code=1)
    assert done["indexes"][0]["missed"] == [damaged.filename, gone.filename]
    assert "sha256 mismatch" in done["problems"][0]["message"]
    assert list(mirror.links()) == [good.filename]
    for dist in (damaged, gone):
        dist.save(old.folder)
    mirror.run("import", INDEX, url)
    assert len(mirror.links()) == 3 and not (mirror.state / "import").exists()


def test_wheels_that_do_not_install_are_summed_up(mirror, old):
    lacking = [wheel(name, version, ["gone"]) for name in "ab" for version in "123"]
    unusable = [changed(wheel("a", version), data=version.encode()) for version in "78"]
    egg = changed(wheel("a", "0.1"), filename="a-0.1-py2.7.egg")
    done = mirror.json("import", INDEX, old(*lacking, *unusable, egg))
    said = {one["code"]: one["message"] for one in done["problems"]}
    assert len(done["problems"]) == 2
    assert "the first of 6, in a, b" in said["uninstallable"]
    assert "the first of 3" in said["not-imported"]
    assert set(done["indexes"][0]["missed"]) == {dist.filename for dist in [*unusable, egg]}
    assert set(mirror.links()) == {dist.filename for dist in lacking}
    assert mirror.run("status").stderr.count("[uninstallable]") == 6


def test_a_denied_problem_keeps_out_only_what_is_not_served_yet(mirror, old):
    url = old(wheel("a", "1"), wheel("a", "2", ["gone"]))
    assert problems(mirror, INDEX, url, "--deny", "uninstallable", code=1) == [
        ("error", "uninstallable")
    ]
    assert mirror.releases() == ({"a==1", "a==2"} if old.way == "in-place" else {"a==1"})


def test_a_later_import_catches_up(mirror, old):
    first, second = wheel("a", "1"), wheel("a", "2")
    mirror.block("a==3")
    mirror.run("import", INDEX, old(first, second))
    for page in old.folder.glob("**/index.json*"):
        page.unlink()
    (old.folder / second.filename).unlink()
    other = wheel("a", "2", summary="other bytes")
    url = old(changed(first, yanked=""), other, wheel("a", "3"), wheel("a", "4"))
    assert {code for _, code in problems(mirror, INDEX, url, code=1)} == {"blocked", "changed-file"}
    assert mirror.releases() == {"a==1", "a==2", "a==4"}
    assert mirror.links()[second.filename].sha256 == second.sha256
    assert "data-yanked" in mirror.links()[first.filename].attributes


def test_a_yank_here_covers_a_later_file_of_the_release(mirror, tmp_path):
    dists = [wheel("a", "1"), wheel("a", "1", tag=X86)]
    mirror.run("import", INDEX, write_index(tmp_path / "old", dists[:1]))
    mirror.run("yank", INDEX, "a==1", "--reason", "bad")
    mirror.run("import", INDEX, write_index(tmp_path / "old", dists))
    assert [link.attributes["data-yanked"] for link in mirror.links().values()] == ["bad"] * 2


def test_copies_are_upstreams_and_the_rest_is_private(mirror, upstream, old):
    mirror.settings["own"] = "torch"
    url = old(upstream.add("numpy", "1"), wheel("corp-utils", "1"), wheel("torch", "1"))
    mirror.run("import", INDEX, url)
    for project in ("numpy", "corp-utils", "torch"):
        upstream.add(project, "99")
    mirror.pin("numpy", "corp-utils", "torch")
    assert [one["code"] for one in mirror.json("sync", code=1)["problems"]] == ["shadowed"]
    assert mirror.releases() == {"numpy==1", "numpy==99", "corp-utils==1", "torch==1"}
    assert not upstream.asked("torch")


def test_an_upstream_that_is_down_does_not_stop_it(mirror, upstream):
    folder = write_index(mirror.root / INDEX, [upstream.add("numpy", "1")])
    upstream.fail("", status(500), times=1)
    assert problems(mirror, INDEX, folder) == [("warning", "unreachable")]
    assert problems(mirror, INDEX, folder) == []
    upstream.add("numpy", "2")
    mirror.pin("numpy")
    mirror.sync()


@pytest.mark.parametrize(
    ("prefix", "hashes"),
    [
        (f"/{INDEX}/", {}),
        (f"/whl/{INDEX}/", {}),
        (f"/public/{INDEX}/", {}),
        (f"SITE/{INDEX}/", {}),
        (f"SITE/cdn/{INDEX}/", None),
    ],
)
def test_in_place_finds_files_behind_a_sites_links(mirror, keep, prefix, hashes):
    site = keep(Site(mirror.root))
    mirror.settings["public_url"] = site.origin if hashes == {} else None
    dist = changed(wheel("torch", "2.0+cu130"), hashes=hashes, upload_time=None)
    folder = write_index(mirror.root / INDEX, [dist], prefix.replace("SITE", site.origin))
    os.utime(folder / dist.filename, (0, 1_600_000_000))
    mirror.run("import", INDEX, f"{site.origin}/{INDEX}/" if hashes == {} else f"{folder}/")
    link = mirror.links()[dist.filename]
    assert link.path.samefile(folder / dist.filename) and not site.paths
    assert link.attributes["data-upload-time"].startswith("2020-09-13T12:26:40")


def test_a_channel_in_place_stores_nothing_twice(mirror, keep):
    shared, hashless = wheel("lib", "1"), changed(wheel("six", "1"), hashes={})
    mirror.indexes["nightly/cpu"] = {}
    for label in ("cpu", "cu130"):
        torch = wheel("torch", f"2+{label}", ["lib"])
        write_index(mirror.root / "nightly" / label, [torch, shared, hashless])
    dropped = wheel("torch", "1+cpu").save(mirror.root / "nightly/cpu")
    old_page = (mirror.root / INDEX / "torch/index.html").read_text()
    assert problems(mirror, "nightly/*", mirror.root / "nightly/*") == []
    assert len({path.stat().st_ino for path in mirror.root.rglob("*.whl")}) == 5
    assert dropped.name not in mirror.links("nightly/cpu")
    assert (mirror.state / "replaced-pages" / INDEX / "torch/index.html").read_text() == old_page
    site = keep(Site(mirror.root))
    assert pip_install(f"{site.origin}/nightly/cpu/", "torch") == {"torch==2+cpu", "lib==1"}
    mirror.run("remove", INDEX, "torch")
    mirror.run("gc", "--older-than", 0)
    assert (mirror.root / INDEX / torch.filename).read_bytes() == torch.data
    mirror.run("verify")


def test_a_second_copy_with_other_bytes_is_left_alone(mirror):
    dist = wheel("lib", "1")
    mirror.indexes["nightly/cpu"] = {}
    for name in mirror.indexes:
        write_index(mirror.root / name, [dist])
    mirror.run("import", "nightly/cpu", mirror.root / "nightly/cpu")
    (mirror.root / INDEX / dist.filename).write_text("other bytes")
    assert problems(mirror, INDEX, mirror.root / INDEX) == [("warning", "stored-twice")]
    assert (mirror.root / INDEX / dist.filename).read_text() == "other bytes"
    mirror.assert_whole()


def test_only_an_import_in_place_replaces_pages(mirror, tmp_path):
    write_index(mirror.root / INDEX, [wheel("a", "1")])
    before = tree.fingerprint(mirror.root / INDEX)
    done = mirror.run("import", INDEX, write_index(tmp_path / "old", [wheel("b", "1")]), code=1)
    assert "path-taken" in done.stderr and "to take over" in done.stderr
    (mirror.root / INDEX / wheel("a", "1").filename).rename(tmp_path / "moved")
    assert "stays as it is" in mirror.run("import", INDEX, mirror.root / INDEX, code=1).stderr
    (tmp_path / "moved").rename(mirror.root / INDEX / wheel("a", "1").filename)
    assert tree.fingerprint(mirror.root / INDEX) == before


def test_a_host_that_is_down_takes_no_file_off_a_page(mirror, keep):
    host = keep(Upstream())
    here, elsewhere = wheel("a", "1"), host.add("a", "2")
    folder = write_index(mirror.root / INDEX, [here])
    anchors = [anchor(here, "../"), anchor(elsewhere, f"{host.origin}/files/")]
    (folder / "a/index.html").write_text(html_page("Links", anchors))
    before = tree.fingerprint(folder)
    host.fail("", status(500), times=1)
    assert "stays as it is" in mirror.run("import", INDEX, folder, code=1).stderr
    assert tree.fingerprint(folder) == before
    mirror.run("import", INDEX, folder)
    assert mirror.releases() == {"a==1", "a==2"}


def test_a_page_that_is_cut_short_or_shared_stays(mirror):
    folder = write_index(mirror.root / INDEX, [wheel(name, "1") for name in "abc"], f"/{INDEX}/")
    (folder / "b/index.html").write_text('<html><body><a href="b-1')
    (folder / "c").rename(mirror.root / "c")
    (folder / "c").symlink_to("../../c")
    before = tree.fingerprint(mirror.root, "**/[bc]/index.*")
    assert {code for _, code in problems(mirror, INDEX, folder, code=1)} == {
        "fetch-failed",
        "path-taken",
    }
    assert mirror.releases() == {"a==1"}
    assert tree.fingerprint(mirror.root, "**/[bc]/index.*") == before


def test_an_index_inside_is_not_a_project(mirror, old):
    url = old(wheel("a", "1"))
    write_index(old.folder / "inner", [wheel("b", "1")])
    anchors = [f'<a href="{name}/">{name}</a>' for name in ("a", "inner", "..", "absent")]
    (old.folder / "index.html").write_text(html_page("Projects", anchors))
    said = mirror.run("import", INDEX, url).stderr
    assert "inner is an index of its own" in said
    assert ("absent is not on" in said) == (old.way == "url")
    assert mirror.releases() == {"a==1"}


@pytest.mark.parametrize("layout", ["loose", "folders", "page"])
def test_trees_without_project_pages(mirror, old, layout):
    url = old(first := wheel("My.App", "1"))
    for path in [*old.folder.rglob("index.html"), old.folder / first.filename]:
        path.unlink()
    (old.folder / "my-app").rmdir()
    dists = [first, wheel("lib", "1")]
    for dist, name in zip(dists, ["My.App", "lib"], strict=True):
        dist.save(old.folder / (name if layout == "folders" else ""))
    (old.folder / "README.txt").write_text("not a project")
    if layout == "page":
        anchors = [anchor(dist, "") for dist in dists]
        (old.folder / "index.html").write_text(html_page("Links", anchors))
    assert problems(mirror, INDEX, url) == []
    assert mirror.releases() == {"my-app==1", "lib==1"}


@pytest.fixture
def server(keep):
    """A JSON index of a and b."""
    server = keep(Upstream())
    listing = {"meta": {"api-version": "1.0"}, "projects": [{"name": "A"}, {"name": "b"}]}
    page = status(200, {"Content-Type": JSON_TYPE}, json.dumps(listing).encode())
    server.fail("^/simple/$", page)
    server.add("a", "1")
    return server


def test_a_login_is_sent_and_never_shown(mirror, server):
    server.add("b", "1").yanked = "old"
    url = server.url.replace("//", "//ann:s3*cr3t@")
    done = mirror.run("import", INDEX, url)
    assert {request.headers["Authorization"] for request in server.requests} == {
        basic("ann:s3*cr3t")
    }
    assert mirror.releases() == {"a==1", "b==1"}
    refused = mirror.run("import", "nightly/*", url, code=2)
    assert "cr3t" not in done.stdout + done.stderr + refused.stderr
    assert not any(b"cr3t" in p.read_bytes() for p in mirror.folder.rglob("*") if p.is_file())


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_it_resumes_though_a_sync_runs_in_between(mirror, server, number):
    whole = server.add("a", "1", payload=9 * MB)
    big = server.add("b", "1", payload=8 * MB)
    server.fail(r"b-1.*whl$", stall(0.9), times=1)
    mirror.settings["jobs"] = 1
    process = mirror.start("import", INDEX, server.url)
    assert server.stalled.wait(60)
    while process.poll() is None and not any(mirror.state.glob(f"import/{whole.sha256}.metadata")):
        time.sleep(0.05)
    process.send_signal(number)
    process.communicate(timeout=60)
    assert mirror.releases() == set()
    mirror.sync()
    server.requests.clear()
    mirror.run("import", INDEX, server.url)
    assert mirror.links()[big.filename].path.read_bytes() == big.data
    assert {request.path for request in server.asked(WHEELS)} == {f"/files/{big.filename}"}


def test_what_is_no_index_is_named(mirror, upstream, tmp_path):
    (tmp_path / "empty").mkdir()
    upstream.fail("/login/", status(200, {"Content-Type": "text/html"}, b"<h1>Sign in</h1>"))
    for url, words in {
        tmp_path / "typo": "there is no folder",
        tmp_path / "empty": "lists no wheel or sdist",
        upstream.url: "has no list of projects",
        f"{upstream.origin}/login/": "is not a package index",
    }.items():
        assert words in mirror.run("import", INDEX, url, code=1).stderr
    assert "scheme" in mirror.run("import", INDEX, "s3://bucket/whl", code=2).stderr
    assert INDEX in mirror.run("import", "nightly/cu13", tmp_path, code=2).stderr
    assert not (mirror.root / INDEX).exists()


def test_a_purge_also_deletes_the_path_that_a_file_was_imported_from(mirror):
    write_index(mirror.root / INDEX, [wheel("evil", "1"), wheel("evil", "2")])
    mirror.run("import", INDEX, mirror.root / INDEX)
    [old] = (mirror.root / INDEX).rglob("evil-1-*.whl")
    namesake = wheel("evil", "1", summary="not ours").save(mirror.root / "theirs")
    assert f"/{old.relative_to(mirror.root)}" in mirror.json("purge", "evil==1", "-n")["urls"]
    assert old.exists()
    mirror.run("purge", "evil==1")
    assert list(mirror.root.rglob("evil-1-*.whl")) == [namesake]
    assert len(list(mirror.root.rglob("evil-2-*.whl"))) == 2


def test_a_channel_is_imported_in_one_transaction(mirror, tmp_path, keep):
    """The second index's download is interrupted, so the first must not be published either."""
    remote = keep(Upstream())
    remote.add("b", "1", payload=8 * MB)
    remote.fail(WHEELS, stall(0.9), times=1)
    mirror.indexes["nightly/cpu"] = {}
    first, second = mirror.indexes
    write_index(tmp_path / "old" / first, [wheel("a", "1")])
    (tmp_path / "old" / second).mkdir()
    link = f"{remote.origin}/files/{wheel('b', '1').filename}"
    (tmp_path / "old" / second / "index.html").write_text(f'<a href="{link}">b</a>')
    process = mirror.start("import", "nightly/*", tmp_path / "old/nightly/*")
    assert remote.stalled.wait(60)
    process.kill()
    process.communicate(timeout=60)
    assert not (mirror.root / first).exists() and not (mirror.root / second).exists()
    mirror.run("import", "nightly/*", tmp_path / "old/nightly/*")
    assert (mirror.releases(first), mirror.releases(second)) == ({"a==1"}, {"b==1"})
