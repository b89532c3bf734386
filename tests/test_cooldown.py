"""`cooldown` and `too-new`."""

import contextlib
import sqlite3
from datetime import UTC, datetime, timedelta

import pytest
from harness import cuda
from harness.mirror import INDEX
from harness.wheels import ARM, X86, wheel


def aged(dist, days):
    dist.upload_time = (datetime.now(UTC) - timedelta(days=days)).isoformat()
    return dist


def problems(document):
    return [
        (problem["code"], problem["message"].split("\n")[0]) for problem in document["problems"]
    ]


@pytest.fixture(autouse=True)
def cooldown(mirror):
    mirror.settings["cooldown"] = "7d"


def test_pins_and_dependencies_wait_and_an_index_may_differ(mirror, upstream):
    for name, needs in (("app", ["lib"]), ("lib", [])):
        for version, days in (("1", 30), ("2", 7.1), ("3", 6.9), ("4", 0.5), ("5", -1)):
            aged(upstream.add(name, version, needs), days)
    mirror.pin("app")
    mirror.pin("app", index="day", cooldown="24 hours")
    mirror.pin("app", index="eager", cooldown="none")
    assert problems(mirror.json("sync")) == []
    assert mirror.releases() == {"app==2", "lib==2"}
    assert mirror.releases("day") == {"app==3", "lib==3"}
    assert mirror.releases("eager") == {"app==5", "lib==5"}
    mirror.settings["cooldown"] = "7"
    assert "such as 30min" in mirror.sync(code=2).stderr


def test_a_pin_steps_back_to_avoid_a_young_dependency(mirror, upstream):
    upstream.add("app", "1", ["lib"])
    upstream.add("app", "2", ["lib>=2"])
    upstream.add("lib", "1")
    aged(upstream.add("lib", "2"), 1)
    mirror.pin("app")
    assert problems(mirror.json("sync")) == []
    assert mirror.releases() == {"app==1", "lib==1"}

    mirror.pin("app>=2")
    message = "pins/nightly-cu130.txt:1: lib 2 is too new, and no older release would do"
    assert problems(mirror.json("sync", "--deny", "too-new", code=1)) == [("too-new", message)]
    assert mirror.releases() == {"app==1", "lib==1"}
    assert problems(mirror.json("sync")) == [("too-new", message)]
    assert mirror.releases() == {"app==1", "lib==1", "app==2", "lib==2"}


def test_warnings_come_in_the_order_of_their_lines(mirror, upstream):
    names = [f"lib{number}" for number in range(11)]
    for name in names:
        aged(upstream.add(name, "1"), 1)
    mirror.pin(*names)
    assert [message.split()[1] for _, message in problems(mirror.json("sync"))] == names


def test_an_urgent_fix_can_be_let_through(mirror, upstream):
    aged(upstream.add("fix", "1"), 1)
    aged(upstream.add("other", "1"), 1)
    mirror.pin("fix==1", "other==1", deny="too-new", allow="too-new:fix")
    assert "the cooldown lasts until" in mirror.sync(code=1).stderr
    assert mirror.releases() == {"fix==1"}


def test_what_is_published_or_added_is_exempt(mirror, upstream, tmp_path):
    upstream.add("a", "1")
    aged(upstream.add("a", "2"), 1)
    mirror.pin("a", cooldown="none")
    mirror.sync()
    aged(upstream.add("a", "3"), 0)
    upstream.add("lib", "1")
    aged(upstream.add("lib", "2"), 1)
    mirror.pin("a", cooldown="7d", deny="too-new")
    assert problems(mirror.json("add", INDEX, wheel("ours", "1", ["lib"]).save(tmp_path))) == []
    assert problems(mirror.json("sync")) == []
    assert mirror.releases() == {"a==2", "ours==1", "lib==1"}


def test_a_wheel_that_joins_an_old_release_waits(mirror, upstream):
    old = upstream.add("a", "1")
    late = aged(upstream.add("a", "1", tag=X86), 1)
    mirror.pin("a==1")
    assert problems(mirror.json("sync")) == []
    assert set(mirror.links()) == {old.filename}
    aged(late, 8)
    mirror.sync()
    assert set(mirror.links()) == {old.filename, late.filename}


def test_a_target_whose_only_wheel_is_young_takes_an_older_release(mirror, upstream):
    mirror.settings["platforms"] = "linux_x86_64, linux_aarch64"
    old, new = upstream.add("a", "1", tag=ARM), upstream.add("a", "2", tag=X86)
    aged(upstream.add("a", "2", tag=ARM), 1)
    mirror.pin("a")
    assert problems(mirror.json("sync")) == []
    assert set(mirror.links()) == {old.filename, new.filename}


def test_without_upload_times_it_counts_from_first_sight(mirror, upstream):
    def let_pass(days):
        with contextlib.closing(sqlite3.connect(mirror.state / "cache.db")) as db, db:
            db.execute("UPDATE first_sights SET seen_at = seen_at - ?", (days * 86400,))

    upstream.json = False
    upstream.add("a", "1")
    mirror.pin("a")
    assert "it was first seen at" in mirror.sync().stderr
    upstream.add("a", "2")
    upstream.add("a", "3")
    mirror.sync()
    let_pass(6)
    assert problems(mirror.json("sync")) == []
    assert mirror.releases() == {"a==1"}
    let_pass(2)
    upstream.add("a", "3", summary="other bytes under the same name")
    assert problems(mirror.json("sync")) == []
    assert mirror.releases() == {"a==1", "a==2"}


def test_a_young_toolkit_does_not_draw_in_its_libraries(mirror, upstream):
    cuda.stock(upstream)
    for dist in upstream.dists.values():
        if dist.version in ("13.0.3.0", "13.1.1.3"):
            aged(dist, 1)
    mirror.pin("nvidia-cublas")
    assert problems(mirror.json("sync")) == []
    assert mirror.releases() == {"nvidia-cublas==13.1.0.3"}
