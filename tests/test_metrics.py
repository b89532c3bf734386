"""The Prometheus textfile."""

import shutil
import subprocess
import time

import pytest
from harness.mirror import INDEX

LABEL = f'index="{INDEX}"'


@pytest.fixture
def textfile(mirror):
    mirror.settings["metrics"] = "collector/pinwheel.prom"
    return mirror.folder / "collector/pinwheel.prom"


def samples(textfile):
    lines = [line for line in textfile.read_text().splitlines() if not line.startswith("#")]
    pairs = [line.removeprefix("pinwheel_").rsplit(" ", 1) for line in lines]
    return {name: float(value) for name, value in pairs}


def test_a_good_sync(mirror, upstream, textfile):
    dists = [upstream.add("a", "1.0", ["b"]), upstream.add("b", "1.0", payload=5000)]
    mirror.pin("a")
    start = time.time()
    mirror.sync(umask=0o077)
    end = time.time()

    found = samples(textfile)
    assert found[f"index_files{{{LABEL}}}"] == 2
    assert found[f"index_bytes{{{LABEL}}}"] == sum(len(dist.data) for dist in dists)
    assert found[f"index_snapshot{{{LABEL}}}"] == 1
    assert found[f'index_problems{{{LABEL},severity="error"}}'] == 0
    assert int(start) <= found[f"index_last_success_timestamp_seconds{{{LABEL}}}"] <= end
    assert int(start) <= found["sync_start_timestamp_seconds"] <= end
    assert 0 < found["sync_duration_seconds"] <= end - start
    assert found["sync_exit_code"] == 0
    assert list(textfile.parent.iterdir()) == [textfile]
    assert textfile.stat().st_mode & 0o044 == 0o044


def test_a_failure_keeps_the_last_success(mirror, upstream, textfile):
    upstream.add("a", "1.0")
    mirror.pin("a")
    mirror.sync()
    success = f"index_last_success_timestamp_seconds{{{LABEL}}}"
    before, inode = samples(textfile), textfile.stat().st_ino
    (mirror.folder / "keeps the inode in use").hardlink_to(textfile)

    mirror.pin("a", "a==2.0", "--index-url https://index.example/")
    mirror.pin("missing", index="new")
    mirror.sync(code=1)
    found = samples(textfile)
    assert textfile.stat().st_ino != inode, "it was rewritten in place"
    assert found[success] == before[success]
    assert found['index_last_success_timestamp_seconds{index="new"}'] == 0
    assert found[f'index_problems{{{LABEL},severity="error"}}'] == 1
    assert found[f'index_problems{{{LABEL},severity="warning"}}'] == 1
    assert found["sync_exit_code"] == 1


@pytest.mark.skipif(not shutil.which("promtool"), reason="needs promtool (Debian: prometheus)")
def test_promtool_accepts_it(mirror, upstream, textfile):
    upstream.add("a", "1.0")
    mirror.pin("a")
    mirror.pin("missing", index="other")
    mirror.sync(code=1)
    command = ["promtool", "check", "metrics"]
    done = subprocess.run(command, input=textfile.read_text(), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
