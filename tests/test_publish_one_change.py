"""A command that makes one change trusts a destination's record. The others compare everything."""

import shutil

import pytest
from harness.mirror import INDEX
from harness.publishing import RCLONE, aim, contents, wrap_rclone
from harness.wheels import wheel

OLD, NEW = wheel("old", "1"), wheel("new", "1")
needs_rclone = pytest.mark.skipif(not RCLONE, reason="rclone is not installed")


@pytest.fixture(params=["", pytest.param(":local:", marks=needs_rclone)], ids=["folder", "rclone"])
def destination(request, mirror, tmp_path):
    aim(mirror, f"{request.param}{tmp_path}/copy")
    mirror.indexes[INDEX] = {}
    add(mirror, OLD)
    return tmp_path / "copy"


def add(mirror, dist, **options):
    return mirror.run("add", INDEX, dist.save(mirror.folder / "dist"), **options)


@needs_rclone
@pytest.mark.parametrize("destination", [":local:"], indirect=True)
def test_an_add_does_not_list_the_destination(mirror, destination, tmp_path):
    log = tmp_path / "listed"
    script = (
        f'case " $* " in *" lsjson "*) "$RCLONE" "$@" | tee -a {log} ;; *) "$RCLONE" "$@" ;; esac'
    )
    environment = wrap_rclone(tmp_path / "bin", script)
    add(mirror, NEW, env=environment)
    assert contents(destination) == contents(mirror.root)
    assert "index.html" in log.read_text() and OLD.filename not in log.read_text()
    mirror.run("publish", env=environment)
    assert OLD.filename in log.read_text()


def test_verify_finds_what_an_add_does_not_look_at(mirror, destination):
    next(destination.rglob(OLD.filename)).unlink()
    add(mirror, NEW)
    assert OLD.filename in mirror.run("verify", code=1).stderr
    assert "destination-behind" in mirror.run("status", code=1).stderr
    mirror.run("yank", INDEX, "new")
    assert contents(destination) == contents(mirror.root)
    mirror.run("status")


def test_an_add_fills_a_wiped_destination(mirror, destination):
    shutil.rmtree(destination)
    add(mirror, NEW)
    assert contents(destination) == contents(mirror.root)


def test_an_add_replaces_no_one_elses_page(mirror, destination):
    page = destination / INDEX / "new/index.html"
    page.parent.mkdir()
    page.write_text("theirs")
    assert "in the way" in add(mirror, NEW, code=1).stderr
    assert page.read_text() == "theirs"


@pytest.mark.parametrize("destination", [""], indirect=True)
def test_the_record_keeps_the_files_that_a_change_did_not_read(mirror, destination):
    add(mirror, NEW)
    mirror.run("remove", INDEX, "old")
    add(mirror, wheel("new", "2"))
    mirror.run("remove", INDEX, "new==1")
    mirror.run("gc", "--older-than", 0)
    assert len(list(destination.rglob("*.whl"))) == 1
    assert contents(destination) == contents(mirror.root)
