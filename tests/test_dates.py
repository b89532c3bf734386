"""`log --since`, and a date in place of a snapshot's number."""

import contextlib
import sqlite3
from datetime import UTC, datetime, timedelta

import pytest
from harness.mirror import INDEX


@pytest.fixture
def dated(mirror, upstream):
    """Snapshot N has a==N, and was made at the Nth of these times."""
    lately = (datetime.now(UTC) - timedelta(days=2)).strftime("%Y-%m-%dT%H:%M:%SZ")
    times = ["2020-03-01T08:00:00Z", "2020-03-01T20:00:00Z", "2020-03-05T00:00:00Z", lately]
    for number in range(1, len(times) + 1):
        upstream.add("a", str(number))
        mirror.pin(f"a=={number}")
        mirror.sync()
    with contextlib.closing(sqlite3.connect(mirror.state / "pinwheel.db")) as db, db:
        for number, time in enumerate(times, 1):
            db.execute("UPDATE snapshots SET created_at = ? WHERE number = ?", (time, number))
            sql = "UPDATE runs SET started_at = ?, finished_at = ? WHERE id = ?"
            db.execute(sql, (time, time, number))
    return mirror


def test_a_date_means_the_snapshot_that_the_index_had_then(dated):
    expected = {
        "2020-03-01": 2,
        "2020-03-01T08:00": 1,
        "2020-03-01 19:59:59": 1,
        "2020-03-01t20:00z": 2,
        "2020-03-01T20:30+01:00": 1,
        "2020-03-04": 2,
        "2020-03-05": 3,
        "3d": 3,
        "36h": 4,
        "2999-01-01": 4,
    }
    assert {
        date: dated.json("list", f"{INDEX}@{date}")["snapshot"] for date in expected
    } == expected
    assert (
        "as early as 2020-02-29T23:59:59Z"
        in dated.run("list", f"{INDEX}@2020-02-29", code=2).stderr
    )
    for date in ("2020-02-30", "03/01/2020", "2020-03", "last week"):
        assert "a date such as" in dated.run("list", f"{INDEX}@{date}", code=2).stderr


def test_each_command_that_takes_a_snapshot_takes_a_date(dated):
    assert "3 → 4" in dated.run("diff", f"{INDEX}@2020-03-05", INDEX).stdout
    dated.run("check", f"{INDEX}@2020-03-05")
    dated.indexes["stable"] = {}
    dated.run("promote", f"{INDEX}@2020-03-01T09:00", "stable")
    assert dated.releases("stable") == {"a==1"}
    dated.run("rollback", INDEX, "2020-03-05")
    assert dated.releases() == {"a==1", "a==2", "a==3"}
    dated.run("rollback", "nightly/*@2020-03-01")
    assert dated.releases() == {"a==1", "a==2"}


def test_log_since(dated):
    def runs(*args):
        return [run["run"] for run in dated.json("log", *args)["runs"]]

    assert runs("--since", "2020-03-01") == [4, 3, 2, 1]
    assert runs("--since", "2020-03-01T12:00") == [4, 3, 2]
    assert runs("--since", "2020-03-01", "--limit", "2") == [4, 3]
    assert runs("--since", "1d") == []
    for _ in range(20):
        dated.sync()
    assert len(runs()) == 20
    assert len(runs("--since", "3d")) == 21
    assert runs(INDEX, "--since", "2020-03-05") == [4, 3]
    assert "--since: 'soon' is no date" in dated.run("log", "--since", "soon", code=2).stderr
