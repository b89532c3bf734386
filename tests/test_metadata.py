"""Metadata without the wheel: PEP 658, else ranges, else the whole wheel, once."""

import io
import tarfile
import zipfile

import pytest
from harness.replies import MB, WHEELS, ranges, sent
from harness.upstream import status
from harness.wheels import make_metadata, sdist, wheel

A = r"/a-.*\.whl$"


@pytest.fixture
def dist(mirror, upstream):
    mirror.pin("a==1.0")
    upstream.add("b", "1.0")
    return upstream.add("a", "1.0", ["b"], payload=3 * MB)


def assert_dry_run_finds_b(mirror):
    assert "b-1.0-py3-none-any.whl" in mirror.sync("--dry-run").stdout


def published_metadata(mirror, dist):
    return mirror.links()[dist.filename].path.with_suffix(".whl.metadata").read_bytes()


def test_offered_metadata_spares_the_wheel(mirror, upstream, dist):
    assert_dry_run_finds_b(mirror)
    assert upstream.asked(WHEELS) == []


@pytest.mark.parametrize("sizes", [True, False])
def test_ranges_cost_kilobytes(mirror, upstream, dist, sizes):
    upstream.metadata, upstream.json = False, sizes
    assert_dry_run_finds_b(mirror)
    assert len(upstream.asked(A)) == (1 if sizes else 2)
    assert sent(upstream, A) < 80_000
    assert {request.status for request in upstream.asked(A)} == {206}


@pytest.mark.parametrize("members", [10, 5000, 70_000], ids=["few", "many", "zip64"])
def test_ranges_find_metadata_far_from_the_end(mirror, upstream, dist, members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("a-1.0.dist-info/METADATA", dist.metadata)
        archive.writestr("a-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\n")
        archive.writestr("a/payload.bin", bytes(20 * MB))
        for number in range(members):
            archive.writestr(f"a/{number}", b"")
    dist.data, upstream.metadata = buffer.getvalue(), False
    assert_dry_run_finds_b(mirror)
    assert len(upstream.asked(A)) <= 4
    assert sent(upstream, A) < 150_000 + 120 * members


@pytest.mark.parametrize("sizes", [True, False])
@pytest.mark.parametrize("dry_run_first", [False, True])
def test_without_ranges_the_wheel_is_sent_once(mirror, upstream, dist, dry_run_first, sizes):
    upstream.metadata, upstream.ranges, upstream.json = False, False, sizes
    if dry_run_first:
        assert_dry_run_finds_b(mirror)
        assert not list(mirror.root.rglob("*.whl"))
    mirror.sync()
    assert len(upstream.asked(A)) == 1
    assert mirror.releases() == {"a==1.0", "b==1.0"}
    mirror.assert_whole()


@pytest.mark.parametrize(("sizes", "offered"), [(True, True), (True, False), (False, False)])
def test_a_small_wheel_costs_one_request(mirror, upstream, sizes, offered):
    upstream.json, upstream.metadata = sizes, offered
    upstream.add("a", "1.0", payload=20_000)
    mirror.pin("a==1.0")
    mirror.sync()
    assert len(upstream.asked("/files/")) == 1


@pytest.mark.parametrize(
    "fault", [status(404), status(403), status(500), status(200, body=make_metadata("a", "1.0"))]
)
def test_offered_metadata_that_fails_leads_to_the_wheel(mirror, upstream, dist, fault):
    upstream.fail(r"/a-.*\.metadata", fault)
    assert_dry_run_finds_b(mirror)
    assert sent(upstream, A) < 80_000


@pytest.mark.parametrize("text", [b"\xff\xfe", make_metadata("other", "1.0"), bytes(17 * 2**20)],
                         ids=["unreadable", "other", "huge"])  # fmt: skip
def test_offered_metadata_that_is_bad_leads_to_the_wheel(mirror, upstream, dist, text):
    dist.metadata = text
    assert_dry_run_finds_b(mirror)


def test_the_wheel_has_the_last_word(mirror, upstream, dist):
    truth, dist.metadata = dist.metadata, make_metadata("a", "1.0")
    mirror.sync()
    assert mirror.releases() == {"a==1.0", "b==1.0"}
    assert published_metadata(mirror, dist) == truth
    mirror.assert_whole()


@pytest.mark.parametrize("payload", [0, MB])
def test_the_top_level_metadata_is_published_byte_for_byte(mirror, upstream, payload):
    text = b"Metadata-Version: 2.1\r\nName: A\r\nVersion: 1.0.0\r\n\r\nCaf\xc3\xa9\r\n"
    vendored = {"a/_vendor/b-9.dist-info/METADATA": make_metadata("b", "9", ["missing"])}
    dist = upstream.put(wheel("a", "1.0", metadata=text, members=vendored, payload=payload))
    upstream.metadata = False
    mirror.pin("a==1.0")
    mirror.sync()
    assert published_metadata(mirror, dist) == text


def test_several_indexes_read_metadata_once(mirror, upstream, dist):
    upstream.metadata = False
    mirror.pin("a==1.0", index="other")
    assert_dry_run_finds_b(mirror)
    assert len(ranges(upstream)) == 2


def test_an_sdist_gives_its_requirements(mirror, upstream):
    dist = upstream.put(sdist("a", "1.0", ["b"]))
    upstream.add("b", "1.0")
    mirror.pin("a==1.0", sdists="yes")
    mirror.sync()
    assert mirror.releases() == {"a==1.0", "b==1.0"}
    assert len(upstream.asked(dist.filename)) == 1
    assert "data-core-metadata" not in mirror.links()[dist.filename].attributes
    assert not list(mirror.root.rglob("*.tar.gz.metadata"))


def test_an_sdist_without_pkg_info_is_still_mirrored(mirror, upstream):
    dist, buffer = upstream.put(sdist("a", "1.0")), io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("a-1.0/setup.py"))
    dist.data = buffer.getvalue()
    mirror.pin("a==1.0", sdists="yes")
    assert "warning:" in mirror.sync().stderr
    assert mirror.releases() == {"a==1.0"}
