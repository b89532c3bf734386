"""An admin's slips: root, database and destination that do not belong together."""

import contextlib
import json
import re
import shutil
import sqlite3
import subprocess

import pytest
from harness import invariants, mishaps
from harness.clients import pip_install
from harness.mirror import INDEX, SOURCE, Mirror
from harness.mishaps import flip_a_bit, unmounted, whole_wheels
from harness.publishing import RCLONE, aim, contents
from harness.tree import all_links, assert_whole
from harness.wheels import wheel

MINE, LATER = wheel("mine", "1", ["lib==1"]), wheel("later", "1")
OLD = "app-1-py3-none-any.whl"
WRITERS = [["sync"], ["gc", "--older-than", "0"], ["publish"], ["verify", "--repair"]]
every_writer = pytest.mark.parametrize("args", WRITERS, ids=lambda args: args[0])
needs_rclone = pytest.mark.skipif(not RCLONE, reason="rclone is not installed")
both_ways = pytest.mark.parametrize(
    "prefix", ["", pytest.param(":local:", marks=needs_rclone)], ids=["folder", "rclone"]
)


@pytest.fixture
def destination(tmp_path):
    (tmp_path / "drive").mkdir()
    return tmp_path / "drive/whl"


@pytest.fixture(autouse=True)
def published(mirror, upstream, destination):
    """The index has app 2, and app 1 is in its grace period."""
    aim(mirror, destination)
    for version in "12":
        upstream.add("app", version, ["lib==1"])
    upstream.add("lib", "1")
    for version in "12":
        mirror.pin(f"app=={version}", keep=1)
        mirror.sync()


def add(mirror, dist, index=INDEX, **options):
    mirror.indexes.setdefault(index, {})
    return mirror.run("add", index, dist.save(mirror.folder / "dist"), **options)


def codes(mirror, *args, code=1):
    return {problem["code"] for problem in mirror.json(*args, code=code)["problems"]}


def forget_marks(mirror, destination):
    """Leaves root and the destination as release 1.0 did."""
    (mirror.root / ".pinwheel-mark").unlink()
    for record in [
        *destination.glob(".pinwheel-published-*"),
        *mirror.state.glob("published/*/.*"),
    ]:
        document = json.loads(record.read_text())
        files = document["files"]
        for size, sha256, path in map(str.split, document["pool"].splitlines()):
            files[path] = {"size": int(size), "sha256": sha256}
        record.write_text(json.dumps({"format": 1, "files": files, "pages": document["pages"]}))


def manual_script(name):
    text = (SOURCE / "docs/database.md").read_text()
    return re.search(rf"^## {name}$.*?^```sh\n(.*?)^```", text, re.M | re.S)[1]


@both_ways
@pytest.mark.skipif(not shutil.which("rsync"), reason="rsync is not installed")
def test_the_manuals_backup_and_restore_lose_nothing(mirror, destination, tmp_path, prefix):
    aim(mirror, f"{prefix}{destination}")
    program = mirror.command()[0]

    def follow(name):
        script = manual_script(name).replace("/backup", f"{tmp_path}/backup")
        script = f'pinwheel() {{ "{program}" "$@"; }}\n{script}'
        subprocess.run(["sh", "-ec", script], cwd=mirror.folder, check=True)

    follow("Backup")
    add(mirror, MINE)
    mirror.run("yank", INDEX, "app", "--reason", "slow")
    before = contents(destination / INDEX), contents(destination / "packages")
    shutil.rmtree(mirror.folder)
    mirror.folder.mkdir()
    follow("Restore")
    for top in (mirror.root, destination):
        assert (contents(top / INDEX), contents(top / "packages")) == before
    assert pip_install(mirror.url(), "mine") == {"mine==1", "lib==1"}
    assert not codes(mirror, "status", code=0) | codes(mirror, "verify", code=0)


@pytest.fixture
def restore(mirror, tmp_path):
    """Takes a backup now. The result puts it back."""
    backup = mishaps.back_up_database(mirror, tmp_path / "backup")
    shutil.copytree(mirror.root, backup / "root")

    def put_back(root=True, database=True):
        if root:
            mishaps.replace(mirror.root, backup / "root")
        if database:
            mishaps.restore_database(mirror, backup)

    return put_back


@pytest.mark.parametrize("args", WRITERS[:3], ids=lambda args: args[0])
@pytest.mark.parametrize("release", ["this", "1.0"])
def test_a_destination_that_is_ahead_is_left_as_it_is(mirror, destination, restore, args, release):
    add(mirror, MINE)
    if release == "1.0":
        forget_marks(mirror, destination)
    restore()
    before = invariants.read_files(destination)
    assert "destination-ahead" in codes(mirror, "status")
    assert "verify --repair" in mirror.run(*args, code=1).stderr
    assert invariants.read_files(destination) == before
    mirror.run("verify", "--repair")
    assert mirror.releases() == {"app==2", "lib==1", "mine==1"}
    assert not codes(mirror, "status", code=0)


def test_a_restored_mirror_that_went_on_keeps_both_histories(mirror, destination, restore):
    add(mirror, MINE)
    restore()
    for version in "123":
        add(mirror, wheel("later", version), "other", code=1)
    mirror.run("verify", "--repair")
    mirror.run("gc", "--older-than", 0)
    assert MINE.filename in mirror.links()
    assert len(mirror.links("other")) == 3
    assert contents(destination) == contents(mirror.root)


def test_a_removal_since_the_backup_stands(mirror, destination, restore):
    mirror.run("rollback", INDEX)
    restore()
    mirror.run("verify", "--repair")
    assert "is held" in mirror.sync().stderr
    assert set(mirror.links()) == set(all_links(destination / INDEX)) >= {OLD}
    assert "app==2" not in mirror.releases()


@pytest.mark.parametrize("loss", ["database", "state"])
@every_writer
def test_an_empty_root_and_no_database_wipe_nothing(mirror, destination, args, loss):
    add(mirror, MINE)
    before = invariants.read_files(destination)
    with unmounted(mirror.root):
        mishaps.lose_database(mirror) if loss == "database" else shutil.rmtree(mirror.state)
        mirror.run(*args, code=None)
        assert whole_wheels(destination) == {OLD, *all_links(destination / INDEX)} > {MINE.filename}
        if args[0] != "verify":
            assert invariants.read_files(destination) == before


def test_a_destination_alone_brings_back_a_mirror(mirror, destination):
    add(mirror, MINE)
    before = contents(mirror.root / INDEX)
    shutil.rmtree(mirror.root)
    shutil.rmtree(mirror.state)
    record = next(destination.glob(".pinwheel-published-*"))
    mirror.write("public/.pinwheel-id", record.name.removeprefix(".pinwheel-published-"))
    said = mirror.run("verify", "--repair").stderr
    assert contents(mirror.root / INDEX) == contents(destination / INDEX) == before
    mirror.assert_whole()
    assert OLD in said and "gc --unknown" in said
    mirror.run("gc", "--older-than", 0)
    assert OLD in whole_wheels(destination)
    mirror.run("gc", "--unknown")
    assert contents(destination) == contents(mirror.root)
    assert not codes(mirror, "status", code=0)


def test_a_new_mirror_takes_over_a_destination(mirror, upstream, destination, tmp_path):
    new = Mirror(tmp_path / "new", upstream.url)
    new.pin("lib")
    new.sync()
    shutil.copy(mirror.root / ".pinwheel-id", new.root)
    aim(new, destination)
    assert "unknown-file" in codes(new, "publish", code=0)
    assert set(all_links(destination / INDEX)) == set(new.links())
    assert OLD in whole_wheels(destination)
    new.run("gc", "--unknown")
    assert contents(destination) == contents(new.root)


def test_a_sync_refills_an_empty_root_and_deletes_nothing(mirror, destination):
    add(mirror, MINE)
    before = whole_wheels(destination)
    with unmounted(mirror.root):
        assert "root-behind" in codes(mirror, "status")
        for args in (["gc"], ["publish"], ["yank", INDEX, "app"], ["verify"]):
            assert "mount" in mirror.run(*args, code=1).stderr
        add(mirror, LATER, code=1)
        assert not list(mirror.root.iterdir())
        assert "root-behind" in codes(mirror, "sync", code=0)
        mirror.assert_whole()
        mirror.run("gc")
    assert whole_wheels(destination) == before > {OLD}
    mirror.run("status")


@pytest.mark.parametrize("has_destination", [True, False])
def test_a_root_that_comes_back_older_is_named(mirror, has_destination):
    mirror.extra *= has_destination
    with unmounted(mirror.root):
        mirror.sync()
        add(mirror, MINE)
    before = invariants.read_files(mirror.root)
    assert "root-behind" in codes(mirror, "gc") & codes(mirror, "status")
    assert invariants.read_files(mirror.root) == before
    mirror.run("verify", "--repair", code=int(not has_destination))
    if not has_destination:
        assert MINE.filename in mirror.run("status", code=1).stderr
        add(mirror, MINE)
    mirror.assert_whole()
    assert MINE.filename in mirror.links()
    mirror.run("status")


def test_an_unmounted_pool_turns_status_red(mirror, destination):
    with unmounted(mirror.root / "packages"):
        assert "root-behind" in codes(mirror, "status") & codes(mirror, "gc")
    assert OLD in whole_wheels(destination)
    mirror.run("publish")
    mirror.run("status")


@every_writer
@pytest.mark.parametrize("state", ["new", "of its own", "a stale copy"])
def test_a_second_config_leaves_this_root_alone(mirror, upstream, tmp_path, args, state):
    second = Mirror(tmp_path / "second", upstream.url)
    second.pin("lib")
    aim(second, tmp_path / "elsewhere")
    if state == "of its own":
        second.sync()
    elif state == "a stale copy":
        shutil.copytree(mirror.state, second.state)
    add(mirror, MINE)
    second.settings["root"] = mirror.root
    before = invariants.read_files(mirror.root)
    assert "other-mirror" in codes(second, *args) & codes(second, "status")
    assert invariants.read_files(mirror.root) == before


def test_root_and_state_can_move(mirror, tmp_path):
    mirror.state = mirror.settings["state"] = shutil.copytree(mirror.state, tmp_path / "new state")
    assert not codes(mirror, "sync", code=0)
    mirror.root = mirror.settings["root"] = mirror.root.rename(tmp_path / "new root")
    assert not codes(mirror, "sync", code=0)


def test_another_mirrors_database_is_refused(mirror, upstream, tmp_path):
    other = Mirror(tmp_path / "other", upstream.url)
    other.pin("lib")
    other.sync()
    mishaps.restore_database(mirror, mishaps.back_up_database(other, tmp_path / "theirs"))
    before = invariants.read_files(mirror.root)
    assert "other-mirror" in codes(mirror, "verify", "--repair")
    with unmounted(mirror.root):
        assert "other-mirror" in codes(mirror, "sync")
    assert invariants.read_files(mirror.root) == before


def test_a_mirror_inside_this_one_is_never_touched(mirror, upstream, tmp_path):
    inner = Mirror(tmp_path / "inner", upstream.url)
    inner.root = inner.settings["root"] = mirror.root / "team"
    add(inner, LATER, "stable")
    before = invariants.read_files(inner.root)
    mishaps.lose_database(mirror)
    for args in WRITERS:
        mirror.run(*args)
    assert [index["index"] for index in mirror.json("status")["indexes"]] == [INDEX]
    mirror.pin("lib", index="team/stable")
    assert "other-mirror" in codes(mirror, "sync")
    assert invariants.read_files(inner.root) == before


@pytest.mark.parametrize("root", ["marked", "of 1.0"])
@every_writer
def test_an_old_database_and_no_browse_unlist_nothing(mirror, destination, restore, args, root):
    add(mirror, MINE)
    if root == "marked":
        add(mirror, LATER, "new")
        del mirror.indexes["new"]
    else:
        forget_marks(mirror, destination)
    restore(root=False)
    shutil.rmtree(mirror.root / "browse")
    before = contents(mirror.root / INDEX), whole_wheels(mirror.root)
    mirror.run("status", code=1)
    if root == "of 1.0":
        # Without browse/, the snapshot numbers are known only to the destination.
        assert "rebuilt-database" in codes(mirror, *args, code=None)
        mirror.run("verify", "--repair")
    else:
        assert "rebuilt-database" in codes(mirror, *args, code=0)
    assert (contents(mirror.root / INDEX), whole_wheels(mirror.root)) == before
    mirror.run("gc", "--older-than", 0)
    assert whole_wheels(mirror.root) == whole_wheels(destination) == before[1] - {OLD}


def test_lost_pages_and_a_lost_database_come_back_from_the_destination(mirror, destination):
    add(mirror, MINE)
    shutil.rmtree(mirror.root / INDEX)
    mishaps.lose_database(mirror)
    assert "destination-ahead" in codes(mirror, "gc")
    mirror.run("gc", "--older-than", 0, code=1)
    mirror.run("verify", "--repair")
    assert MINE.filename in set(mirror.links()) & whole_wheels(mirror.root)


@pytest.mark.parametrize("database", ["whole", "lost"])
@pytest.mark.parametrize("original", [INDEX, "nightly"])
def test_a_copy_of_an_index_is_no_index(mirror, destination, original, database):
    copy = shutil.copytree(mirror.root / original, mirror.root / f"{original}.bak")
    before = invariants.read_files(copy)
    if database == "lost":
        mishaps.lose_database(mirror)
        assert "rebuilt-database" in codes(mirror, "sync", code=0)
        mirror.sync()
    assert codes(mirror, "gc", code=0) == codes(mirror, "verify", code=0) == {"unknown-file"}
    assert invariants.read_files(copy) == before
    shutil.rmtree(copy)
    mirror.sync()
    assert not copy.exists() and not list(destination.rglob("*.bak"))
    assert not codes(mirror, "verify", code=0) | codes(mirror, "status", code=0)


def make_empty_database(mirror):
    migrations = sorted((SOURCE / "schema").glob("[0-9]*.sql"))
    with contextlib.closing(sqlite3.connect(mirror.state / "pinwheel.db")) as db:
        db.execute("PRAGMA journal_mode = WAL")
        db.executescript("".join(path.read_text() for path in migrations))
        db.execute(f"PRAGMA user_version = {len(migrations)}")


@pytest.mark.parametrize("root", ["whole", "lost"])
def test_no_database_reads_as_an_empty_one(mirror, destination, root):
    if root == "lost":
        shutil.rmtree(mirror.root)
    LATER.save(mirror.root / "packages" / LATER.sha256[:2] / LATER.sha256)
    readers = [["status"], ["log"], ["outdated"], ["list", INDEX], ["check", INDEX], ["verify"]]
    readers += [[*args, "--dry-run"] for args in (["sync"], ["gc", "--unknown"], ["publish"])]

    mishaps.lose_database(mirror)
    without = [mirror.json(*args, code=None) for args in readers]
    mishaps.lose_database(mirror)
    make_empty_database(mirror)
    assert without == [mirror.json(*args, code=None) for args in readers]
    assert root == "whole" or LATER.filename in json.dumps(without)


def test_a_wheel_that_the_database_does_not_know_stays(mirror, tmp_path):
    path = LATER.save(mirror.root / "packages" / LATER.sha256[:2] / LATER.sha256)
    mishaps.pass_days(tmp_path, 100)
    mirror.run("verify", "--repair")
    said = mirror.run("gc", "--older-than", 0).stderr
    assert LATER.filename in said and "pinwheel add" in said and "gc --unknown" in said
    assert codes(mirror, "status", code=0) == {"unknown-file"}
    assert mirror.json("gc", "--unknown", "--dry-run")["deleted"] and path.exists()
    mirror.run("gc", "--unknown")
    assert not path.exists()
    assert not codes(mirror, "status", code=0)


def test_a_run_that_recovered_deletes_nothing(mirror, destination):
    mishaps.lose_database(mirror)
    assert "deletes nothing" in mirror.run("gc", "--older-than", 0).stderr
    assert OLD in whole_wheels(mirror.root) & whole_wheels(destination)
    mirror.run("gc", "--older-than", 0)
    assert OLD not in whole_wheels(mirror.root) | whole_wheels(destination)


def test_gc_deletes_from_a_destination_what_root_has_lost(mirror, destination):
    next(mirror.root.rglob(OLD)).unlink()
    mirror.run("gc")
    assert OLD in whole_wheels(destination)
    mirror.run("gc", "--older-than", 0)
    assert contents(destination) == contents(mirror.root)


@both_ways
@pytest.mark.parametrize("damage", [flip_a_bit, lambda path: path.unlink()], ids=["flip", "delete"])
def test_repair_takes_lost_wheels_from_a_destination(mirror, upstream, destination, damage, prefix):
    add(mirror, MINE)
    aim(mirror, f"{prefix}{destination}")
    upstream.dists.clear()
    for link in mirror.links().values():
        damage(link.path)
    assert mirror.json("verify", "--repair")["repaired"] == 3
    mirror.assert_whole()
    assert not list(mirror.state.rglob("*.whl"))


def test_repair_takes_no_damaged_wheel_from_a_destination(mirror, destination, tmp_path):
    mirror.extra += f"[publish second]\nto = {tmp_path / 'second'}\n"
    add(mirror, MINE)
    path = mirror.links()[MINE.filename].path
    flip_a_bit(next(destination.rglob(MINE.filename)))
    path.unlink()
    mirror.run("verify", "--repair")
    assert path.read_bytes() == MINE.data
    shutil.rmtree(tmp_path / "second")
    path.unlink()
    assert "sha256" in mirror.run("verify", "--repair", code=1).stderr
    assert not path.exists()
    assert_whole(tmp_path / "second" / INDEX)
