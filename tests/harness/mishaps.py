"""What an admin's slips do to a mirror's root, database, destination and clock."""

import atexit
import contextlib
import functools
import hashlib
import os
import shutil
import sqlite3
import subprocess
import tempfile
from pathlib import Path

DAY = 86400


@functools.cache
def clock_library():
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder)
    source, library = Path(__file__).with_name("jumped_clock.c"), f"{folder}/jumped_clock.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source], check=True)
    return library


def jumped_clock(seconds):
    """An environment whose clock is off by that much. The uptime is not, as after `date -s`."""
    if not seconds:
        return {}
    return {
        "LD_PRELOAD": clock_library(),
        "CLOCK_JUMP": str(seconds),
        "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
    }


def pass_days(folder, days):
    """Moves the runs of every database below `folder` into the past, and not the boot."""
    earlier = f"strftime('%Y-%m-%dT%H:%M:%SZ', started_at, '-{days} days')"
    for path in folder.rglob("pinwheel.db"):
        with contextlib.closing(sqlite3.connect(path)) as db, db:
            db.execute(f"UPDATE runs SET started_at = {earlier}")


def lose_database(mirror):
    for path in mirror.state.glob("pinwheel.db*"):
        path.unlink()


def back_up_database(mirror, folder):
    folder.mkdir(parents=True, exist_ok=True)
    with (
        contextlib.closing(sqlite3.connect(mirror.state / "pinwheel.db")) as db,
        contextlib.closing(sqlite3.connect(folder / "pinwheel.db")) as copy,
    ):
        db.backup(copy)
    return folder


def restore_database(mirror, folder):
    lose_database(mirror)
    shutil.copy(folder / "pinwheel.db", mirror.state)


def replace(folder, copy):
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(copy, folder)


@contextlib.contextmanager
def unmounted(folder):
    """The folder is an empty mount point. What is written meanwhile is hidden afterwards."""
    disk = folder.rename(folder.with_name(f"{folder.name} on its disk"))
    folder.mkdir()
    yield
    shutil.rmtree(folder)
    disk.rename(folder)


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[-20] ^= 1
    path.write_bytes(data)


def whole_wheels(top):
    """The names of the wheels in a pool that have the bytes that their path promises."""
    paths = top.glob("packages/*/*/*.whl")
    return {p.name for p in paths if hashlib.sha256(p.read_bytes()).hexdigest() == p.parent.name}
