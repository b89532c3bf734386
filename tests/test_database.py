"""The database as admins see it, the lock, and recovery from loss and damage."""

import contextlib
import re
import shutil
import sqlite3

import pytest
from harness import invariants
from harness.mirror import INDEX, SOURCE
from harness.tree import fingerprint
from harness.upstream import stall
from harness.wheels import wheel

VIEWS = {
    "index_files": "index_name project version filename sha256 size yanked upstream_url",
    "renames": "index_name requested resolved version reason",
    "index_snapshots": "index_name snapshot created_at command",
    "run_history": "run command started_at finished_at exit_code",
    "run_problems": "run index_name severity message",
}
OWN = wheel("own", "1+cu130", ["lib==1"])


@pytest.fixture(autouse=True)
def synced(mirror, upstream):
    for version in "123":
        upstream.add("My.App", version, [f"lib=={version}"])
        upstream.add("lib", version)
    upstream.add("nvidia-cublas", "13.0.0.19")
    mirror.pin("My.App==1", "nvidia-cublas-cu13==13.0.0.19")
    mirror.sync()


@pytest.fixture
def database(mirror):
    return mirror.state / "pinwheel.db"


def execute(database, sql):
    with contextlib.closing(sqlite3.connect(database)) as db:
        db.executescript(sql)


def published(mirror):
    files = invariants.read_files(mirror.root)
    return {name: data for name, data in files.items() if not name.startswith(("browse", "index"))}


def make_history(mirror):
    """An added wheel, a yank, a hold, and an index that has left the config."""
    mirror.pin("lib==3", index="gone")
    mirror.sync()
    del mirror.indexes["gone"]
    mirror.run("add", INDEX, OWN.save(mirror.folder))
    mirror.run("yank", INDEX, "nvidia-cublas", "--reason", "slow")
    mirror.pin("My.App==2")
    mirror.sync()
    mirror.run("rollback", INDEX)


def test_the_views_keep_their_columns(mirror):
    for view, columns in VIEWS.items():
        found = [row[1] for row in mirror.query(f"PRAGMA table_info({view})")]
        assert found[: len(columns.split())] == columns.split()


def test_the_views_tell_what_happened(mirror, upstream):
    mirror.sync()
    mirror.sync("--dry-run")
    mirror.run("status")
    mirror.pin("absent")
    mirror.sync(code=1)
    app = upstream.dists["my_app-1-py3-none-any.whl"]
    url = f"{upstream.origin}/files/{app.filename}"
    row = (INDEX, "my-app", "1", app.filename, app.sha256, len(app.data), 0, url)
    assert row in [found[:8] for found in mirror.query("SELECT * FROM index_files")]
    [rename] = mirror.query("SELECT * FROM renames")
    assert rename[:4] == (INDEX, "nvidia-cublas-cu13", "nvidia-cublas", "13.0.0.19") and rename[4]
    [(number, time)] = mirror.query("SELECT snapshot, created_at FROM index_snapshots")
    assert number == 1 and re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", time)
    assert mirror.query("SELECT run, exit_code FROM run_history") == [(1, 0), (2, 0), (3, 1)]
    [problem] = mirror.query("SELECT * FROM run_problems")
    assert problem[:3] == (3, INDEX, "error") and "absent" in problem[3]


def test_a_snapshot_costs_only_what_changed(mirror):
    mirror.run("add", INDEX, OWN.save(mirror.folder))
    assert mirror.query("SELECT count(*) FROM entries") == [(len(mirror.links()),)]


def test_the_ready_queries_answer(mirror):
    mirror.indexes["other"] = {}
    mirror.run("promote", INDEX, "other", "lib")
    texts = {path.stem: path.read_text() for path in (SOURCE / "schema/queries").glob("*.sql")}
    with contextlib.closing(sqlite3.connect(mirror.state / "pinwheel.db")) as db:
        rows = {name: db.execute(sql, {"wheel": "lib-*"}).fetchall() for name, sql in texts.items()}
    assert [row[0] for row in rows["who-holds"]] == [INDEX, "other"]
    assert ("lib", 1, 1, mirror.links()["lib-1-py3-none-any.whl"].path.stat().st_size) in rows[
        "space"
    ]
    assert [row[3] for row in rows["changed-last-night"]] == ["sync"] * 4 + ["promote"]


def test_readers_work_during_a_sync_and_the_lock_dies_with_it(mirror, upstream):
    mirror.pin("My.App==2")
    upstream.fail("/files/", stall(0.5), times=1)
    process = mirror.start("sync")
    assert upstream.stalled.wait(60)
    assert mirror.query("SELECT count(*) FROM index_files") == [(4,)]
    for args in (
        ["status"],
        ["log"],
        ["list", INDEX],
        ["diff", INDEX, INDEX],
        ["why", INDEX, "lib"],
    ):
        mirror.run(*args)
    for args in (["sync"], ["gc"], ["yank", INDEX, "lib"], ["verify", "--repair"]):
        assert "lock" in mirror.run(*args, code=75).stderr
    process.kill()
    process.communicate()
    mirror.sync()
    assert mirror.query("SELECT exit_code FROM run_history") == [(0,), (None,), (0,)]


def test_an_open_reader_does_not_hold_up_a_sync(mirror, database):
    with contextlib.closing(sqlite3.connect(database, isolation_level=None)) as db:
        db.execute("BEGIN")
        before = db.execute("SELECT * FROM index_files").fetchall()
        mirror.pin("My.App==2")
        mirror.sync(timeout=25)
        assert db.execute("SELECT * FROM index_files").fetchall() == before
    assert "my-app==2" in mirror.releases()


def test_a_newer_database_is_refused_untouched(mirror, database):
    execute(database, "PRAGMA user_version = 999")
    before = database.read_bytes(), fingerprint(mirror.root)
    for args in (["sync"], ["status"], ["gc"], ["verify", "--repair"]):
        assert "newer release" in mirror.run(*args, code=1).stderr
    assert (database.read_bytes(), fingerprint(mirror.root)) == before


def rewrite_in_first_schema(database):
    old = database.with_name("old.db")
    with contextlib.closing(sqlite3.connect(old, isolation_level=None)) as db:
        db.executescript((SOURCE / "schema/001-tables.sql").read_text() + "PRAGMA user_version = 1")
        db.execute("ATTACH ? AS new", [str(database)])
        for (table,) in db.execute(
            "SELECT name FROM sqlite_master WHERE type = 'table'"
        ).fetchall():
            columns = ", ".join(row[1] for row in db.execute(f"PRAGMA main.table_info({table})"))
            db.execute(f"INSERT INTO main.{table} SELECT {columns} FROM new.{table}")
    for path in database.parent.glob(f"{database.name}*"):
        path.unlink()
    old.rename(database)


def test_an_older_database_is_migrated_by_a_writer_only(mirror, database):
    rewrite_in_first_schema(database)
    assert "my-app" in mirror.run("log").stdout
    assert mirror.query("PRAGMA user_version") == [(1,)]
    mirror.sync()
    assert len(mirror.query("SELECT * FROM index_files")) == 4


def lose(database, backup):
    shutil.rmtree(database.parent)


def empty(database, backup):
    database.write_bytes(b"")


def restore_backup(database, backup):
    database.write_bytes(backup)


def overwrite(database, backup):
    database.write_bytes(b"no database" * 1000)


def damage_pages(database, backup):
    data = database.read_bytes()
    database.write_bytes(data[:8192] + b"\xff" * (len(data) - 8192))


@pytest.mark.parametrize("accident", [lose, empty, restore_backup, overwrite, damage_pages])
@pytest.mark.parametrize("first", [["sync"], ["gc"], ["verify", "--repair"]], ids=" ".join)
def test_nothing_published_is_lost_with_the_database(mirror, upstream, database, accident, first):
    backup = database.read_bytes()
    make_history(mirror)
    columns = "index_name, project, version, filename, sha256, size, yank_reason, origin"
    sql = f"SELECT {columns} FROM index_files ORDER BY 1, 4"
    before = published(mirror), mirror.query(sql)
    accident(database, backup)
    assert "verify --repair" in mirror.run("verify", code=1).stderr

    is_refused = accident in (overwrite, damage_pages) and "--repair" not in first
    assert "database" in mirror.run(*first, code=int(is_refused)).stderr
    assert published(mirror) == before[0]
    mirror.run("verify", "--repair")
    assert "is held" in mirror.sync().stderr
    assert (published(mirror), mirror.query(sql)) == before
    mirror.run("verify")

    mirror.sync("--unhold")
    assert mirror.query("SELECT max(snapshot) FROM index_snapshots") == [(6,)]
    assert mirror.query("SELECT count(*) FROM index_files WHERE yank_reason = 'slow'") == [(2,)]
    assert "own 1+cu130 needs it" in mirror.run("remove", INDEX, "lib==1", code=1).stderr


def test_gc_finds_an_index_that_a_stale_database_never_knew(mirror, database):
    backup = database.read_bytes()
    mirror.pin("lib==3", index="gone")
    mirror.sync()
    del mirror.indexes["gone"]
    database.write_bytes(backup)
    before = published(mirror)
    mirror.run("gc", "--older-than", 0)
    assert published(mirror) == before


def test_an_unreadable_page_stops_a_sync_without_a_database(mirror, database):
    database.unlink()
    for page in (mirror.root / INDEX / "lib").glob("index.json*"):
        page.write_text("{")
    before = published(mirror)
    assert "verify --repair" in mirror.sync(code=1).stderr
    assert published(mirror) == before
    assert "index.json" in mirror.run("status", code=1).stderr
    assert mirror.query("SELECT exit_code FROM run_history") == [(1,)]
    assert "my-app 1 does not install" in mirror.run("verify", "--repair", code=1).stderr
    shutil.rmtree(mirror.root / INDEX / "lib")
    mirror.sync()
    assert published(mirror).keys() == before.keys()


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[-20] ^= 1
    path.write_bytes(data)


@pytest.mark.parametrize("damage", [flip_a_bit, lambda p: p.write_text(""), lambda p: p.unlink()],
                         ids=["flipped", "emptied", "deleted"])  # fmt: skip
@pytest.mark.parametrize(
    "pattern",
    [
        "packages/*/*/lib-1-*.whl",
        "packages/*/*/lib-1-*.metadata",
        "packages/*/*/nvidia_cublas_cu13-*.whl",
        f"{INDEX}/lib/index.html",
        f"{INDEX}/lib/index.json.gz",
        f"{INDEX}/index.json",
    ],
)
def test_verify_finds_damage_and_repair_fixes_it(mirror, pattern, damage):
    before = published(mirror)
    [path] = mirror.root.glob(pattern)
    damage(path)
    damaged = fingerprint(mirror.root)
    assert str(path.relative_to(mirror.root)) in mirror.run("verify", code=1).stderr
    assert fingerprint(mirror.root) == damaged
    report = mirror.json("verify", "--repair")
    assert (report["faults"], report["repaired"]) == (1, 1)
    assert published(mirror) == before


def test_sync_restores_a_deleted_wheel_or_a_whole_tree(mirror):
    mirror.pin("My.App==2")
    mirror.sync()
    before = published(mirror)
    mirror.links()["lib-1-py3-none-any.whl"].path.unlink()
    mirror.sync()
    assert published(mirror) == before
    shutil.rmtree(mirror.root)
    mirror.sync()
    assert published(mirror) == before
    assert mirror.query("SELECT max(snapshot) FROM index_snapshots") == [(2,)]


def test_a_lost_local_wheel_is_an_error_until_it_is_added_again(mirror):
    mirror.run("add", INDEX, OWN.save(mirror.folder))
    mirror.links()[OWN.filename].path.unlink()
    assert "pinwheel add" in mirror.sync(code=1).stderr
    assert OWN.filename in mirror.run("verify", "--repair", code=1).stderr
    mirror.run("add", INDEX, OWN.save(mirror.folder))
    mirror.run("verify")


def test_repair_takes_no_other_bytes_from_upstream(mirror, upstream):
    path = mirror.links()["lib-1-py3-none-any.whl"].path
    path.unlink()
    upstream.add("lib", "1", payload=10)
    mirror.run("verify", "--repair", code=1)
    assert not path.exists()


def test_a_damaged_cache_costs_only_time(mirror):
    (mirror.state / "cache.db").write_bytes(b"no database" * 1000)
    mirror.sync()
    mirror.sync()
    mirror.sync("--offline")


@pytest.mark.parametrize("command", ["status", "log"])
def test_a_database_out_of_reach_is_not_called_lost(mirror, command):
    """A link to itself bars the way even for root, as a folder's mode does for other users."""
    mirror.state.rename(mirror.folder / "aside")
    mirror.state.symlink_to(mirror.state.name)
    errors = mirror.run(command, code=1).stderr
    assert "pinwheel.db: unable to open" in errors
    assert "lost" not in errors
