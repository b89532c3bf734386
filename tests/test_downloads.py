"""Downloads resume, split, and are made once."""

import dataclasses
import gzip
import hashlib
import signal

import pytest
from harness.replies import MB, WHEELS, paced, ranges, sent, staged, unmeasured, wait_until
from harness.upstream import cut, stall, status
from harness.wheels import wheel


@pytest.fixture
def dist(mirror, upstream):
    mirror.pin("a==1.0")
    return upstream.add("a", "1.0", payload=3 * MB)


def assert_published(mirror, dist):
    assert mirror.links()[dist.filename].path.read_bytes() == dist.data
    mirror.assert_whole()
    assert staged(mirror) == []


def cut_one_run_short(mirror, upstream):
    upstream.fail(WHEELS, cut(0.6), times=1)
    stderr = mirror.sync(code=1).stderr
    assert "cut short" in stderr and "sha256" not in stderr
    assert mirror.releases() == set()


def rebuild(upstream, dist, payload):
    """Other bytes under the same name."""
    new = wheel("a", "1.0", payload=payload, members={"a/news.txt": b"rebuilt"})
    return upstream.put(dataclasses.replace(new, hashes=dist.hashes))


@pytest.mark.parametrize("fault", [cut(0.6), stall(0.6), unmeasured(0.6)])
def test_a_retry_asks_only_for_the_rest(mirror, upstream, dist, fault):
    upstream.fail(WHEELS, fault, times=1)
    mirror.settings.update(retries=1, timeout=1)
    assert "cut short" in mirror.sync().stderr
    assert ranges(upstream) == [None, f"bytes={int(len(dist.data) * 0.6)}-"]
    assert_published(mirror, dist)


def test_progress_earns_further_retries(mirror, upstream, dist):
    upstream.fail(WHEELS, cut(0.3), times=4)
    mirror.settings["retries"] = 1
    mirror.sync()
    assert sent(upstream) == len(dist.data)


def test_cuts_without_progress_use_up_the_retries(mirror, upstream, dist):
    upstream.ranges = False
    upstream.fail(WHEELS, cut(0.6))
    mirror.settings["retries"] = 2
    assert "cut short" in mirror.sync(code=1).stderr
    assert len(ranges(upstream)) == 3


@pytest.mark.parametrize("sizes", [True, False])
@pytest.mark.parametrize("hashes", ["sha256", "md5", None])
def test_the_next_run_resumes(mirror, upstream, dist, hashes, sizes):
    upstream.json = sizes
    dist.hashes = {hashes: hashlib.new(hashes, dist.data).hexdigest()} if hashes else {}
    cut_one_run_short(mirror, upstream)
    mirror.sync()
    assert sent(upstream) <= len(dist.data) + 1
    assert_published(mirror, dist)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_resumes_after_a_signal(mirror, upstream, dist, number):
    upstream.fail(WHEELS, stall(0.6), times=1)
    process = mirror.start("sync")
    wait_until(lambda: any(path.stat().st_size > 1.7 * MB for path in staged(mirror)))
    process.send_signal(number)
    stderr = process.communicate(timeout=20)[1]
    assert process.returncode != 0
    assert number == signal.SIGKILL or number.name in stderr
    mirror.sync()
    assert sent(upstream) < len(dist.data) + 0.2 * MB
    assert_published(mirror, dist)


def wrong_range(handler):
    handler.reply(206, bytes(10), {"Content-Range": "bytes 5-14/100"})


@pytest.mark.parametrize("answer", [None, status(416), status(501), wrong_range])
def test_a_range_that_is_ignored_or_refused(mirror, upstream, dist, answer):
    cut_one_run_short(mirror, upstream)
    upstream.ranges = False
    upstream.fail(WHEELS, answer, times=1 if answer else 0)
    mirror.sync()
    assert_published(mirror, dist)


@pytest.mark.parametrize("hashed", [True, False])
@pytest.mark.parametrize("length", [2 * MB, None, 4 * MB])
def test_garbage_in_the_staging_area(mirror, upstream, dist, hashed, length):
    dist.hashes = None if hashed else {}
    cut_one_run_short(mirror, upstream)
    staged(mirror)[0].write_bytes(b"x" * (length or len(dist.data)))
    mirror.sync()
    assert_published(mirror, dist)


def test_starts_again_only_once(mirror, upstream, dist):
    dist.hashes = {"sha256": "0" * 64}
    cut_one_run_short(mirror, upstream)
    assert "sha256 mismatch" in mirror.sync(code=1).stderr
    assert len(ranges(upstream)) == 3
    assert staged(mirror) == []


def ignore_if_range(handler):
    del handler.headers["If-Range"]
    handler.answer()


@pytest.mark.parametrize("payload", [MB, 3 * MB])
@pytest.mark.parametrize("careless", [False, True])
def test_a_file_without_a_hash_changes_between_runs(mirror, upstream, dist, careless, payload):
    upstream.json, dist.hashes = False, {}
    cut_one_run_short(mirror, upstream)
    new = rebuild(upstream, dist, payload)
    upstream.fail(WHEELS, ignore_if_range, times=careless)
    mirror.sync()
    assert_published(mirror, new)


def test_a_file_with_a_hash_changes_between_runs(mirror, upstream, dist):
    cut_one_run_short(mirror, upstream)
    new = rebuild(upstream, dist, 3 * MB)
    mirror.sync()
    assert_published(mirror, new)


def test_a_slow_download_is_split(mirror, upstream):
    mirror.pin("a==1.0")
    dist = upstream.add("a", "1.0", payload=16 * MB)
    upstream.fail(WHEELS, paced(200_000, 0.04))
    assert "starting again" not in mirror.sync().stderr
    assert len(ranges(upstream)) > 1
    assert sent(upstream) < 1.5 * len(dist.data)
    assert_published(mirror, dist)


@pytest.mark.parametrize("answer", ["refuses", "ignores"])
def test_a_split_that_the_server_turns_down(mirror, upstream, answer):
    mirror.pin("a==1.0")
    dist = upstream.add("a", "1.0", payload=8 * MB)
    upstream.fail(WHEELS, paced(200_000, 0.04), times=1)
    upstream.fail(WHEELS, status(503) if answer == "refuses" else status(200, body=dist.data), 1)
    mirror.sync()
    assert ranges(upstream)[1].startswith("bytes=")
    assert_published(mirror, dist)


def test_a_split_download_resumes(mirror, upstream):
    mirror.pin("a==1.0")
    dist = upstream.add("a", "1.0", payload=16 * MB)
    upstream.fail(WHEELS, stall(0.2), times=1)
    process = mirror.start("sync")
    wait_until(lambda: any(path.stat().st_size == len(dist.data) for path in staged(mirror)))
    process.kill()
    process.communicate()
    upstream.requests.clear()
    assert "starting again" not in mirror.sync().stderr
    assert 0 < sent(upstream) < 0.6 * len(dist.data)
    assert_published(mirror, dist)


def test_a_wheel_is_never_decompressed(mirror, upstream, dist):
    packed = gzip.compress(dist.data, 1)
    upstream.json = False
    upstream.fail(WHEELS, status(200, {"Content-Encoding": "gzip"}, packed), times=1)
    assert hashlib.sha256(packed).hexdigest() in mirror.sync(code=1).stderr
    assert upstream.asked(WHEELS)[0].headers["Accept-Encoding"] == "identity"


def test_several_indexes_share_a_download(mirror, upstream, dist):
    mirror.pin("a==1.0", index="other")
    mirror.sync()
    assert sent(upstream) == len(dist.data)
    assert mirror.links("other")[dist.filename].path == mirror.links()[dist.filename].path


@pytest.mark.parametrize("first_is_gone", [False, True])
def test_the_same_bytes_under_two_names(mirror, upstream, dist, first_is_gone):
    twin = upstream.put(dataclasses.replace(dist, filename="a-1.0-py2.py3-none-any.whl"))
    upstream.fail(WHEELS, status(404), times=first_is_gone)
    mirror.sync(code=None)
    mirror.sync()
    assert sent(upstream) == len(dist.data)
    assert_published(mirror, dist)
    assert_published(mirror, twin)


@pytest.mark.parametrize("sizes", [True, False])
def test_what_a_failed_pin_staged_is_not_fetched_again(mirror, upstream, sizes):
    upstream.json = sizes
    dist = upstream.add("a", "1.0", ["b"], payload=MB)
    upstream.add("b", "1.0", payload=MB)
    mirror.pin("a==1.0")
    upstream.fail(r"/b-.*\.whl$", status(500), times=1)
    mirror.sync(code=1)
    assert mirror.releases() == set()
    mirror.sync()
    assert len(upstream.asked(r"/a-.*\.whl$")) == 1
    assert_published(mirror, dist)


def test_an_abandoned_download_is_cleared_away(mirror, upstream, dist):
    cut_one_run_short(mirror, upstream)
    other = upstream.add("b", "1.0")
    mirror.pin("b==1.0")
    mirror.sync()
    assert_published(mirror, other)


@pytest.mark.parametrize("suffix", ["", ".metadata"])
def test_a_stored_file_that_is_deleted_by_hand_comes_back(mirror, upstream, dist, suffix):
    mirror.sync()
    path = mirror.links()[dist.filename].path
    path.with_name(path.name + suffix).unlink()
    mirror.sync()
    assert sent(upstream) == len(dist.data) * (1 if suffix else 2)
    assert_published(mirror, dist)


def test_a_local_file_is_copied_not_linked(mirror, dist, tmp_path):
    source = dist.save(tmp_path / "wheels")
    mirror.settings["upstream"] = source.parent
    mirror.sync()
    source.write_bytes(b"changed in place")
    assert_published(mirror, dist)


@pytest.mark.parametrize("stated", [True, False])
def test_free_space_is_checked_first(mirror, upstream, dist, stated):
    upstream.json, dist.size = stated, 2**50
    upstream.fail(r"/a-.*\.whl$", status(200, {"Content-Length": dist.size}, b"PK"))
    upstream.add("b", "1.0")
    mirror.pin("a==1.0", "b==1.0")
    assert "not enough free space" in mirror.sync(code=1).stderr
    assert len(upstream.asked(r"/a-.*\.whl$")) == (0 if stated else 1)
    assert mirror.releases() == {"b==1.0"}
