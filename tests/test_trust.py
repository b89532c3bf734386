"""What upstream sends is checked against what it said, and against itself."""

import dataclasses
import hashlib
import io
import re
import zipfile

import pytest
from harness.replies import MB, WHEELS, endless, sent, staged
from harness.upstream import status
from harness.wheels import make_metadata, wheel


@pytest.fixture(params=[0, MB], ids=["small", "large"])
def newest(request, mirror, upstream):
    """The second of two releases, with another project beside them."""
    mirror.pin("a", "b")
    upstream.add("a", "1.0")
    upstream.add("b", "1.0")
    return upstream.add("a", "2.0", payload=request.param)


def assert_pin_fails(mirror, pattern):
    """No older release stands in, and nothing of the bad one is kept."""
    stderr = mirror.sync(code=1).stderr
    assert re.search(f"error: .*a-2.0-py3-none-any.whl.*{pattern}", stderr), stderr
    assert mirror.releases() == {"b==1.0"}
    assert not list(mirror.root.rglob("a-*"))
    assert staged(mirror) == []


def assert_ruled_out(mirror, pattern):
    stderr = mirror.sync().stderr
    assert re.search(f"warning: .*a-2.0-py3-none-any.whl.*{pattern}", stderr), stderr
    assert mirror.releases() == {"a==1.0", "b==1.0"}


def repack(dist, drop=None, add=None):
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(dist.data)) as old, zipfile.ZipFile(buffer, "w") as new:
        members = {name: old.read(name) for name in old.namelist()}
        for name, content in {**members, **(add or {})}.items():
            if not (drop and re.search(drop, name)):
                new.writestr(name, content, zipfile.ZIP_DEFLATED)
    dist.data, dist.metadata = buffer.getvalue(), None


@pytest.mark.parametrize("offered", [True, False])
def test_wrong_sha256(mirror, upstream, newest, offered):
    upstream.metadata = offered
    newest.hashes = {"sha256": newest.sha256}
    newest.data = bytes(len(newest.data))
    assert_pin_fails(mirror, f"sha256.*{newest.hashes['sha256']}.*{newest.sha256}")


@pytest.mark.parametrize("algorithm", ["md5", "sha3_256", "blake2b"])
def test_a_wrong_digest_of_another_kind(mirror, newest, algorithm):
    newest.hashes = {algorithm: hashlib.new(algorithm).hexdigest()}
    assert_pin_fails(mirror, f"{algorithm} mismatch")


def test_a_short_blake2_digest_is_passed_over(mirror, newest):
    newest.hashes = {"blake2b": hashlib.blake2b(newest.data, digest_size=32).hexdigest()}
    mirror.sync()
    assert newest.filename in mirror.links()


@pytest.mark.parametrize(("change", "words"), [(1, "size is less"), (-1, "size is past the limit")])
def test_wrong_size(mirror, newest, change, words):
    newest.size = len(newest.data) + change
    assert_pin_fails(mirror, words)


def test_a_download_that_never_ends(mirror, upstream, newest):
    upstream.fail(r"a-2.*\.whl$", endless())
    assert_pin_fails(mirror, "limit")
    assert sent(upstream) < 50 * MB


@pytest.mark.parametrize("algorithm", ["md5", "sha512", "sha3_384", "blake2b", "blake2s", None])
def test_we_publish_our_own_sha256(mirror, upstream, newest, algorithm):
    digest = algorithm and hashlib.new(algorithm, newest.data).hexdigest()
    newest.hashes = {algorithm: digest} if algorithm else {}
    mirror.sync()
    assert mirror.links()[newest.filename].sha256 == newest.sha256
    upstream.requests.clear()
    mirror.sync()
    assert upstream.asked(WHEELS) == []


@pytest.mark.parametrize("algorithm", ["sha256", "md5"])
def test_new_bytes_under_a_published_name(mirror, upstream, newest, algorithm):
    def advertise(dist):
        dist.hashes = {algorithm: hashlib.new(algorithm, dist.data).hexdigest()}
        upstream.put(dist)

    advertise(newest)
    mirror.sync()
    advertise(wheel("a", "2.0", members={"a/extra.py": b""}))
    assert re.search(f"error: .*{newest.filename}", mirror.sync(code=1).stderr)
    assert mirror.links()[newest.filename].path.read_bytes() == newest.data


@pytest.mark.parametrize("offered", [True, False])
@pytest.mark.parametrize(("name", "version"), [("other", "2.0"), ("a", "3.0")])
def test_metadata_of_another_release(mirror, newest, name, version, offered):
    repack(newest, add={"a-2.0.dist-info/METADATA": make_metadata(name, version)})
    newest.metadata = make_metadata(name, version) if offered else None
    assert_ruled_out(mirror, f"names {name} {version}")


def test_offered_metadata_cannot_cover_for_the_wheel(mirror, newest):
    offered = newest.metadata
    repack(newest, add={"a-2.0.dist-info/METADATA": make_metadata("other", "2.0")})
    newest.metadata = offered
    assert "names other 2.0" in mirror.sync(code=None).stderr
    assert "a==2.0" not in mirror.releases()


@pytest.mark.parametrize(
    ("drop", "add", "words"),
    [
        ("dist-info", {}, "no .dist-info"),
        ("WHEEL", {}, "no a-2.0.dist-info/WHEEL"),
        ("METADATA", {}, "no a-2.0.dist-info/METADATA"),
        (None, {"b-9.dist-info/METADATA": b""}, "two .dist-info"),
        (None, {"a-2.0.dist-info/METADATA": b"Name: a\n"}, "no Version"),
        (None, {"a-2.0.dist-info/METADATA": bytes(17 * 2**20)}, "limit of 16 MiB"),
        ("^a-2", {"z.dist-info/METADATA": make_metadata("a", "2.0"), "z.dist-info/WHEEL": b""},
         "not named after a"),
    ],
    ids=["no-folder", "no-wheel", "no-metadata", "two", "no-version", "bomb", "misnamed"],
)  # fmt: skip
def test_a_wheel_that_pip_would_refuse(mirror, newest, drop, add, words):
    repack(newest, drop, add)
    assert_ruled_out(mirror, words)


@pytest.mark.parametrize("data", [b"", b"<html>Sign in</html>"])
def test_a_wheel_that_is_no_zip(mirror, upstream, newest, data):
    upstream.put(dataclasses.replace(newest, data=data, metadata=None))
    assert_ruled_out(mirror, "")


def test_a_redirect_cannot_lead_to_a_local_file(mirror, upstream, newest, tmp_path):
    local = newest.save(tmp_path / "private")
    upstream.fail("/files/a-2", status(302, {"Location": local.as_uri()}))
    assert_pin_fails(mirror, "refused a redirect")


def test_a_remote_page_cannot_name_a_local_file(mirror, upstream, tmp_path):
    dist = wheel("a", "1.0")
    page = f'<a href="{dist.save(tmp_path / "private").as_uri()}">{dist.filename}</a></html>'
    upstream.fail("/simple/a/", status(200, {"Content-Type": "text/html"}, page.encode()))
    mirror.pin("a==1.0")
    mirror.sync(code=1)
    assert not list(mirror.root.rglob("*.whl"))
