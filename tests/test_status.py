"""Status shows what is wrong until it is repaired, and a command that is run again finishes."""

import contextlib
import os
import shutil
import sqlite3
import subprocess
import tempfile
from pathlib import Path

import pytest
from harness import mishaps, tree
from harness.mirror import INDEX, PINWHEEL, Mirror, cron_environment
from harness.mishaps import DAY, flip_a_bit, jumped_clock, whole_wheels
from harness.publishing import aim, contents
from harness.upstream import stall
from harness.wheels import wheel

MINE = wheel("mine", "1")
OLD = "app-1-py3-none-any.whl"
SERVICE, COLLEAGUE = 64001, 64002


@pytest.fixture
def destination(tmp_path):
    (tmp_path / "drive").mkdir()
    return tmp_path / "drive/whl"


@pytest.fixture(autouse=True)
def published(mirror, upstream, destination):
    aim(mirror, destination)
    mirror.settings["metrics"] = "pinwheel.prom"
    mirror.indexes["stable"] = {}
    for version in "12":
        upstream.add("app", version)
    upstream.add("lib", "1")
    mirror.pin("app==1", keep=1)
    mirror.sync()


def add(mirror, dist, index="stable", **options):
    return mirror.run("add", index, dist.save(mirror.folder / "dist"), **options)


def metric(mirror, *words):
    """The sum of the samples whose name and labels have all the words."""
    lines = (mirror.folder / "pinwheel.prom").read_text().splitlines()
    found = [line for line in lines if line[0] != "#" and all(word in line for word in words)]
    return sum(float(line.rpartition(" ")[2]) for line in found)


def assert_open(mirror, code):
    assert code in {problem["code"] for problem in mirror.json("status", code=1)["problems"]}
    assert metric(mirror, f'code="{code}"') > 0


def assert_green(mirror):
    assert mirror.json("status")["problems"] == []
    assert metric(mirror, 'severity="error"') == metric(mirror, "destination_behind") == 0


@contextlib.contextmanager
def unplugged(destination):
    away = destination.parent.rename(destination.parent.with_name("away"))
    yield
    away.rename(destination.parent)


@pytest.mark.parametrize("repair", [["sync"], ["verify", "--repair"], ["verify"]], ids=" ".join)
def test_a_corrupt_wheel_shows_until_it_is_repaired(mirror, repair):
    path = mirror.links()[OLD].path
    whole = path.read_bytes()
    flip_a_bit(path)
    mirror.run("verify", code=1)
    assert_open(mirror, "damaged-file")
    assert metric(mirror, "index_problems", INDEX, 'severity="error"') == 1
    add(mirror, MINE, code=None)
    assert_open(mirror, "damaged-file")
    if repair == ["verify"]:
        path.write_bytes(whole)
    mirror.run(*repair)
    assert path.read_bytes() == whole
    assert_green(mirror)


def test_a_damaged_page_shows_until_a_command_writes(mirror):
    (mirror.root / INDEX / "app/index.html").write_text("")
    mirror.run("verify", code=1)
    assert_open(mirror, "damaged-page")
    mirror.run("publish")
    assert_green(mirror)


@pytest.mark.parametrize("is_known", [True, False])
def test_damaged_bytes_are_not_promoted_or_rolled_back_to(mirror, is_known):
    flip_a_bit(mirror.links()[OLD].path)
    if is_known:
        mirror.run("verify", code=1)
    assert "damaged" in mirror.run("promote", INDEX, "stable", code=1).stderr
    assert not mirror.releases("stable")
    assert_open(mirror, "damaged-file")
    mirror.pin("app==2")
    mirror.sync()
    if OLD in whole_wheels(mirror.root):
        flip_a_bit(next(mirror.root.rglob(OLD)))
    assert "damaged" in mirror.run("rollback", INDEX, code=1).stderr
    assert mirror.releases() == {"app==2"}
    mirror.pin("app==1")
    mirror.sync()
    mirror.assert_whole()


@pytest.mark.parametrize("was_sent", [True, False])
def test_one_lost_wheel_does_not_stop_the_rest(mirror, destination, was_sent):
    with contextlib.nullcontext() if was_sent else unplugged(destination):
        for dist in (MINE, wheel("mine", "2"), wheel("user", "1", ["mine==1"])):
            add(mirror, dist, code=int(not was_sent))
    shutil.rmtree(mirror.links("stable")[MINE.filename].path.parent)
    mirror.run("yank", INDEX, "app", code=None)
    assert "data-yanked" in tree.all_links(destination / INDEX)[OLD].attributes
    assert len(tree.all_links(destination / "stable")) == (3 if was_sent else 1)
    tree.assert_whole(destination / "stable")
    assert "damaged-file" in mirror.run("status", code=1).stderr
    mirror.run("publish", code=int(not was_sent))
    assert_open(mirror, "damaged-file")
    add(mirror, MINE)
    assert contents(destination) == contents(mirror.root)
    assert_green(mirror)


def test_a_destination_is_behind_until_it_is_published_to(mirror, destination, tmp_path):
    with unplugged(destination):
        assert_green(mirror)
        mirror.pin("app==2")
        mirror.sync(code=1)
        assert_open(mirror, "publish-failed")
    assert metric(mirror, 'destination_behind{destination="copy"}') == 1
    mirror.run("publish")
    assert_green(mirror)
    assert contents(destination) == contents(mirror.root)

    mirror.extra += f"[publish new]\nto = {tmp_path / 'new'}\n"
    mirror.run("publish", "copy")
    assert_open(mirror, "destination-behind")
    mirror.run("publish")
    shutil.rmtree(destination)
    assert "[publish copy]" in mirror.run("status", code=1).stderr


def test_a_running_sync_shows(mirror, upstream):
    assert mirror.json("status")["running"] is None
    mirror.pin("app==2")
    upstream.fail("/files/", stall(0.5), times=1)
    with mirror.start("sync") as process:
        assert upstream.stalled.wait(60)
        assert mirror.json("status")["running"]["command"] == "sync"
        assert "has been running since" in mirror.run("status").stdout
        assert metric(mirror, "sync_running_since") > 0
        process.kill()
    assert mirror.json("status", code=1)["running"] is None
    mirror.sync()
    assert metric(mirror, "sync_running_since") == 0


@pytest.mark.parametrize(
    "args",
    [
        ["retire", "stable"],
        ["remove", "stable", "mine==2"],
        ["rollback", "stable"],
        ["yank", "stable", "mine==2"],
        ["promote", INDEX, "stable"],
        ["gc", "--older-than", "0"],
    ],
    ids=lambda args: args[0],
)
def test_a_command_that_is_run_again_finishes_its_job(mirror, destination, args):
    for dist in (MINE, wheel("mine", "2")):
        add(mirror, dist)
    mirror.pin("app==2")
    mirror.sync()
    if args[0] == "retire":
        del mirror.indexes["stable"]
    with unplugged(destination):
        mirror.run(*args, code=1)
    mirror.run("status", code=1)
    done = contents(mirror.root / "stable")
    mirror.run(*args)
    assert contents(mirror.root / "stable") == done
    assert contents(destination) == contents(mirror.root)
    assert_green(mirror)


@pytest.mark.parametrize("slip", ["empty", "comments", "missing", "unreadable"])
def test_a_pin_file_that_says_nothing_ends_no_hold(mirror, slip):
    mirror.pin("app==2")
    mirror.sync()
    mirror.run("rollback", INDEX)
    mirror.pin(*{"comments": ["# app==2"], "unreadable": ["app=="]}.get(slip, []))
    if slip == "missing":
        (mirror.folder / mirror.indexes[INDEX]["pins"]).unlink()
    mirror.sync(code=None)
    mirror.pin("app==2")
    assert "is held" in mirror.sync().stderr
    assert mirror.releases() == {"app==1"}


@pytest.mark.parametrize("source", ["loose wheels", "folders", "a listing", "an index"])
def test_a_source_that_cannot_express_yanks_lifts_none(mirror, upstream, tmp_path, source):
    dist = upstream.dists[OLD]
    dist.yanked = "broken"
    mirror.sync()
    folder = dist.save(tmp_path / "wheels" / ("" if source == "loose wheels" else "app")).parent
    if source in ("a listing", "an index"):
        link = OLD + f"#sha256={dist.sha256}" * (source == "an index")
        (folder / "index.html").write_text(f'<html><a href="{link}">{OLD}</a></html>')
    mirror.sync("--upstream", tmp_path / "wheels")
    is_lifted = "data-yanked" not in mirror.links()[OLD].attributes
    assert is_lifted == (source == "an index")
    dist.yanked = None
    mirror.sync()
    assert "data-yanked" not in mirror.links()[OLD].attributes


@pytest.mark.parametrize("jump", [-120, -400 * DAY])
def test_older_than_0_needs_no_clock(mirror, destination, jump):
    mirror.pin("lib")
    mirror.block("app")
    mirror.sync()
    mirror.run("gc", "--older-than", 0, env=jumped_clock(jump))
    synced, collected = mirror.query("SELECT started_at FROM run_history ORDER BY run")[-2:]
    assert collected < synced, "the clock did not jump"
    assert OLD not in whole_wheels(mirror.root) | whole_wheels(destination)


@pytest.mark.parametrize("reboots", [False, True])
@pytest.mark.parametrize(("at_removal", "at_gc"), [(-60, 0), (0, 60), (900, 0)])
def test_a_clock_that_jumps_shortens_no_grace_period(mirror, at_removal, at_gc, reboots):
    mirror.pin("app==2")
    mirror.sync(env=jumped_clock(at_removal * DAY))
    if reboots:
        with contextlib.closing(sqlite3.connect(mirror.state / "pinwheel.db")) as db, db:
            db.execute("UPDATE run_boots SET boot_id = 'an earlier boot'")
    uptime_days = int(float(Path("/proc/uptime").read_text().split()[0]) / DAY) * reboots
    period = ("--older-than", 30 + uptime_days)
    assert not mirror.json("gc", *period, env=jumped_clock(at_gc * DAY))["deleted"]
    mirror.run("publish")
    mishaps.pass_days(mirror.folder, 31 + uptime_days)
    mirror.run("gc", *period) if not reboots else mirror.run("gc", "--older-than", 0)
    assert OLD not in whole_wheels(mirror.root)


@pytest.fixture
def memory():
    if not os.access("/dev/shm", os.W_OK):
        pytest.skip("there is no /dev/shm")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        yield Path(folder)


@pytest.mark.parametrize("part", ["packages", "stable", "the destination's packages"])
def test_a_folder_can_be_a_filesystem_of_its_own(mirror, destination, memory, part):
    folder = mirror.root / part if "'" not in part else destination / "packages"
    if memory.stat().st_dev == folder.stat().st_dev:
        pytest.skip("the scratch folder is in /dev/shm too")
    folder.symlink_to(shutil.move(folder, memory))
    mirror.pin("app==2")
    mirror.sync()
    add(mirror, MINE)
    mirror.run("gc", "--older-than", 0)
    mirror.run("verify")
    assert whole_wheels(destination) == {MINE.filename, "app-2-py3-none-any.whl"}
    assert not list(memory.rglob(".*"))


class ServiceMirror(Mirror):
    def run_as(self, user, *args, code=0):
        command = [self.folder / "pinwheel", *self.command(*args)[1:]]
        options = {"user": user, "group": user, "extra_groups": [], "env": cron_environment()}
        done = subprocess.run(command, capture_output=True, text=True, cwd="/", **options)
        assert done.returncode == code, done.stderr
        return done


@pytest.fixture
def service(upstream):
    """A mirror that belongs to a service's user, in a folder that every user can reach."""
    if os.geteuid() != 0:
        pytest.skip("only root can act as other users")
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        os.chown(folder, SERVICE, SERVICE)
        mirror = ServiceMirror(Path(folder), upstream.url)
        shutil.copy(PINWHEEL, mirror.folder / "pinwheel")
        mirror.settings["metrics"] = "metrics/pinwheel.prom"
        aim(mirror, "copy")
        mirror.pin("app==1")
        yield mirror


@pytest.mark.parametrize("is_first", [False, True])
def test_a_run_under_sudo_leaves_the_service_able_to_write(service, tmp_path, is_first):
    if not is_first:
        service.run_as(SERVICE, "sync")
    service.pin("app==1", "lib")
    service.sync()
    (tmp_path / "private").mkdir(0o700)
    service.run("add", INDEX, MINE.save(tmp_path / "private"))
    for top in ("public", "state", "copy", "metrics"):
        assert {path.stat().st_uid for path in (service.folder / top).rglob("*")} == {SERVICE}
    service.run_as(SERVICE, "yank", INDEX, "lib")


def test_others_can_read_after_the_owner_used_sqlite3(service):
    service.run_as(SERVICE, "sync")
    service.query("SELECT * FROM index_files")
    assert not (service.state / "pinwheel.db-wal").exists()
    for args in (["status"], ["log"], ["list", INDEX]):
        assert "app" in service.run_as(COLLEAGUE, *args).stdout or args == ["status"]


def test_another_user_who_syncs_is_told_whose_the_mirror_is(service):
    service.run_as(SERVICE, "sync")
    assert "as its owner, or with sudo" in service.run_as(COLLEAGUE, "sync", code=1).stderr
