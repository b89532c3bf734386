"""URLs in pins and locks, and hashes other than SHA-256."""

import hashlib

import pytest
from harness import locks
from harness.clients import pip_install, uv_install
from harness.mirror import INDEX
from harness.upstream import Upstream, status
from harness.wheels import make_metadata, wheel


@pytest.fixture
def files(keep):
    return keep(Upstream())


def host(server):
    return server.origin.removeprefix("http://")


def url(server, dist):
    return f"{server.origin}/files/{dist.filename.replace('+', '%2B')}"


def test_a_url_is_fetched_only_from_a_listed_host_and_without_the_login(mirror, upstream, files):
    dist = files.add("a", "1", ["lib; extra == 'x'"])
    upstream.add("a", "1", summary="a namesake")
    upstream.add("lib", "1")
    mirror.settings["upstream"] = upstream.url.replace("//", "//me:hunter2@")
    mirror.pin(f"a[x] @ {url(files, dist)}?token=secret ; os_name == 'posix'")
    assert f"is on {host(files)}, which is no upstream's host" in mirror.sync(code=1).stderr
    assert not files.requests

    mirror.settings["url_hosts"] = host(files)
    assert not mirror.sync().stderr
    assert mirror.releases() == {"a==1", "lib==1"}
    assert mirror.query("SELECT 1 FROM index_files WHERE sha256 = ?", dist.sha256)
    assert files.requests and not any("Authorization" in r.headers for r in files.requests)
    assert b"secret" not in (mirror.state / "pinwheel.db").read_bytes()

    files.requests.clear()
    assert not mirror.sync().stderr and not files.requests
    assert "comes from a URL, and is left out" in mirror.run("port", INDEX, "13.1").stderr


def test_a_redirect_stays_within_url_hosts(mirror, files, keep):
    other = keep(Upstream())
    dist = other.add("a", "1")
    files.fail("", status(302, {"Location": url(other, dist)}))
    mirror.settings["url_hosts"] = host(files)
    mirror.pin(f"a @ {url(files, dist)}")
    assert f"refused a redirect to {host(other)}" in mirror.sync(code=1).stderr
    assert not other.requests
    mirror.settings["url_hosts"] = "127.0.0.1"
    mirror.sync()
    assert mirror.releases() == {"a==1"}


@pytest.mark.parametrize("form", ["#sha256={}", " --hash=sha256:{}"])
def test_the_hash_of_a_url_is_checked(mirror, upstream, form):
    dist = upstream.add("a", "1")
    mirror.pin(f"a @ {url(upstream, dist)}{form.format('0' * 64)}")
    assert "sha256 mismatch" in mirror.sync(code=1).stderr
    mirror.pin(f"a @ {url(upstream, dist)}{form.format(dist.sha256)}")
    mirror.sync()
    assert mirror.releases() == {"a==1"}


def test_bad_urls_and_hosts(mirror, upstream):
    mirror.pin(
        f"a @ {upstream.origin}/files/b-1-py3-none-any.whl",
        f"a @ {upstream.origin}/archive/main.zip",
        "a @ file:///tmp/a-1-py3-none-any.whl",
        "a @ git+https://git.example/a",
        f"a @ {upstream.origin}/a-1-py3-none-any.whl#sha256=12",
    )
    assert [p["code"] for p in mirror.json("sync", code=1)["problems"]] == ["bad-pin"] * 5
    assert not upstream.requests
    mirror.settings["url_hosts"] = "https://files.example/"
    assert "expected HOST or HOST:PORT" in mirror.sync(code=2).stderr


@pytest.mark.parametrize("gives_hashes", [True, False])
def test_a_lock_goes_to_upstream_first_and_then_to_its_url(mirror, upstream, files, gives_hashes):
    dists = [files.add(name, "1") for name in ("same", "absent", "changed")]
    upstream.add("same", "1")
    upstream.add("changed", "1", summary="other bytes").hashes = None if gives_hashes else {}
    mirror.write("uv.lock", locks.uv_lock(dists, f"{files.origin}/files"))
    mirror.indexes[INDEX] = {"pins": "uv.lock"}
    assert f"add {host(files)} to url_hosts" in mirror.sync(code=1).stderr
    assert not files.requests
    mirror.settings["url_hosts"] = host(files)
    assert not mirror.sync().stderr
    assert set(mirror.query("SELECT sha256 FROM index_files")) == {(d.sha256,) for d in dists}
    assert not files.asked("same")
    assert not mirror.sync().stderr


def test_an_own_project_takes_no_url(mirror, upstream):
    mirror.settings["own"] = "a"
    mirror.pin(f"a @ {url(upstream, upstream.add('a', '1'))}")
    assert "is in `own`" in mirror.sync(code=1).stderr
    assert not upstream.requests


def flash_attention():
    dist = wheel("flash-attn", "2.8", metadata=make_metadata("flash-attn", "2.8"))
    dist.filename = "flash_attn-2.8+cu13torch2.9-py3-none-any.whl"
    return dist


@pytest.mark.parametrize("by", ["url", "lock"])
def test_a_label_that_is_only_in_the_filename(mirror, upstream, tmp_path, by):
    dist = upstream.put(flash_attention())
    mirror.settings["public_url"] = mirror.root.as_uri()
    mirror.pin("flash-attn")
    assert "its metadata names flash-attn 2.8" in mirror.sync(code=1).stderr
    if by == "url":
        mirror.pin(f"flash-attn @ {url(upstream, dist)}")
    else:
        mirror.write("poetry.lock", locks.poetry_lock([dist]))
        mirror.indexes[INDEX]["pins"] = "poetry.lock"
    (problem,) = mirror.json("sync")["problems"]
    assert problem["code"] == "label-mismatch" and "pip refuses it" in problem["message"]
    assert set(mirror.links()) == {dist.filename}

    (mirror.state / "pinwheel.db").unlink()
    mirror.run("verify", "--repair")
    assert set(mirror.links()) == {dist.filename}
    assert pip_install(mirror.url(), "flash-attn", check=False) is None
    assert uv_install(mirror.url(), "flash-attn") == {"flash-attn==2.8"}
    (address,) = [path.as_uri() for path in mirror.root.glob("packages/*/*/*.whl")]
    assert pip_install(mirror.url(), f"flash-attn @ {address}") == {"flash-attn==2.8"}


@pytest.mark.parametrize("algorithm", ["sha384", "sha512"])
def test_other_hashes_are_computed(mirror, upstream, algorithm):
    dist = upstream.add("a", "1")
    upstream.add("a", "1", tag="py2.py3-none-any")
    right = hashlib.new(algorithm, dist.data).hexdigest()
    mirror.pin(f"a==1 --hash={algorithm}:{'0' * len(right)}")
    mirror.sync(code=1)
    mirror.pin(f"a==1 --hash={algorithm}:{right}")
    assert not mirror.sync().stderr
    assert set(mirror.links()) == {dist.filename}
    upstream.requests.clear()
    assert not mirror.sync().stderr and not upstream.asked("/files/")
    assert "nightly-cu130.txt:1" in mirror.run("why", INDEX, "a").stdout
    (mirror.state / "cache.db").unlink()
    assert not mirror.sync("--dry-run").stderr
