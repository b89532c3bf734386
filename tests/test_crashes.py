"""Kills and failed writes at every step of a change, signals, and a disk that fills."""

import collections
import contextlib
import copy
import os
import re
import shutil
import signal
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import pytest
from harness import invariants
from harness.mirror import INDEX, Mirror, cron_environment
from harness.upstream import stall
from harness.wheels import wheel

# A "?" lets strace pass over a call that this architecture lacks.
CALLS = """write pwrite64 writev pwritev sendfile copy_file_range ftruncate fallocate openat
    fsync fdatasync syncfs sync_file_range ?rename ?renameat renameat2 ?unlink unlinkat
    ?mkdir mkdirat ?rmdir ?link linkat""".split()  # noqa: SIM905
NEEDS_ROOM = ("write", "pwrite", "sendfile", "open", "mkdir", "rename", "fallocate")
TRACED_PATH = re.compile(r'"(/[^"]+)"|\d<(/[^>]+)>')


@pytest.fixture
def memory():
    """A folder on another filesystem than tmp_path, where a flush costs nothing."""
    if not os.access("/dev/shm", os.W_OK):
        pytest.skip("there is no /dev/shm")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        yield Path(folder).resolve()


@pytest.fixture
def strace():
    probe = ["strace", "-o", os.devnull, "true"]
    if not shutil.which("strace") or subprocess.run(probe, capture_output=True).returncode:
        pytest.skip("strace is missing, or may not trace here")


def prepare_sync(mirror, upstream):
    """One page gains and loses a file, and another page is new."""
    upstream.add("app", "1", ["old"])
    upstream.add("old", "1")
    mirror.pin("app==1", keep=1)
    mirror.sync()
    upstream.add("app", "2", ["new"])
    upstream.add("new", "1")
    mirror.pin("app==2")
    return ["sync"]


def prepare_add(mirror, upstream):
    upstream.add("lib", "1")
    mirror.indexes[INDEX] = {}
    return ["add", INDEX, wheel("app", "1", ["lib"]).save(mirror.folder.parent)]


def prepare_rollback(mirror, upstream):
    """The page of "new" must outlast the last link to what needs it."""
    upstream.add("app", "1")
    upstream.add("app", "2", ["new"])
    upstream.add("new", "1")
    for version in "12":
        mirror.pin(f"app=={version}", keep=1)
        mirror.sync()
    return ["rollback", INDEX, 1]


def prepare_gc(mirror, upstream):
    mirror.run(*prepare_rollback(mirror, upstream))
    return ["gc", "--older-than", 0]


def prepare_purge(mirror, upstream):
    """One page goes, and a file that only history has goes with it."""
    upstream.add("app", "1")
    for version in "12":
        upstream.add("evil", version)
        mirror.pin("app", f"evil=={version}", keep=1)
        mirror.sync()
    return ["purge", "evil"]


def clone(mirror, folder):
    shutil.copytree(mirror.folder, folder, copy_function=shutil.copyfile)
    twin = Mirror(folder, None)
    twin.settings, twin.indexes = copy.deepcopy((mirror.settings, mirror.indexes))
    return twin


def run_traced(mirror, args, *options):
    """Returns the finished process and strace's log."""
    log = mirror.folder / "strace.log"
    command = ["strace", "-f", "-y", "-qq", "-s0", "-o", log, *options, *mirror.command(*args)]
    environment = cron_environment()
    # LeakSanitizer cannot run under ptrace.
    environment["ASAN_OPTIONS"] = environment.get("ASAN_OPTIONS", "") + ":detect_leaks=0"
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
    return done, log.read_text()


@dataclass(frozen=True)
class Step:
    """strace counts each thread's calls apart, so a step is told by its file as well."""

    call: str
    path: str  # below the mirror's folder
    number: int  # among the calls of that name on that path


def whole_lines(log):
    """strace splits a call in two when another thread's comes in between."""
    unfinished = {}
    for line in log.splitlines():
        thread, text = line.split(maxsplit=1)
        if text.endswith(" <unfinished ...>"):
            unfinished[thread] = text.removesuffix(" <unfinished ...>")
        else:
            yield thread, unfinished.pop(thread, "") + re.sub(r"^<\.\.\. \w+ resumed>", "", text)


def list_steps(mirror, args, code=0):
    done, log = run_traced(mirror, args, "-e", f"trace={','.join(CALLS)}")
    assert done.returncode == code, done.stderr
    counts, steps = collections.Counter(), []
    for thread, line in whole_lines(log):
        call, arguments = line.partition("(")[0], line.rpartition(" = ")[0]
        paths = [Path(name or of_fd) for name, of_fd in TRACED_PATH.findall(arguments)]
        ours = [str(p.relative_to(mirror.folder)) for p in paths if mirror.folder in p.parents]
        counts.update((thread, call, path) for path in set(ours))
        if ours and " = -1 " not in line and (call != "openat" or "O_CREAT" in line):
            steps.append(Step(call, ours[0], counts[thread, call, ours[0]]))
    return steps


def outcome(mirror):
    """All that two runs of one job have in common."""
    files = invariants.read_files(mirror.root)
    rows = invariants.rows_in_database(mirror, INDEX)
    for form in invariants.FORMS:
        assert invariants.View(files, INDEX, form).rows == rows
    snapshots = mirror.query("SELECT snapshot, command FROM index_snapshots")
    # A folder that could not be removed is left empty, which harms nothing.
    return (
        {name for name in files if files[name]},
        rows,
        snapshots,
        files[f"browse/{INDEX}/state.json"],
    )


def assert_installable(mirror):
    invariants.assert_installable(invariants.read_files(mirror.root), INDEX)


def strike(mirror, args, step, fault):
    """Whether the fault was injected."""
    code = "ENOSPC" if step.call.startswith(NEEDS_ROOM) else "EIO"
    action = "signal=KILL" if fault == "kill" else f"error={code}"
    options = ["-P", mirror.folder / step.path, "-e", f"trace={step.call}"]
    options += ["--seccomp-bpf"] * (fault == "fail")  # quicker, but it cannot inject signals
    options += ["-e", f"inject={step.call}:{action}:when={step.number}"]
    done, log = run_traced(mirror, args, *options)
    assert_installable(mirror)
    if fault == "kill":
        return done.returncode == -signal.SIGKILL
    assert done.returncode == (1 if "error: " in done.stderr else 0), done.stderr
    return "(INJECTED)" in log


@pytest.mark.parametrize("fault", ["kill", "fail"])
@pytest.mark.parametrize(
    "prepare", [prepare_sync, prepare_add, prepare_rollback, prepare_gc, prepare_purge]
)
def test_a_fault_at_any_step_breaks_nothing(strace, memory, upstream, prepare, fault):
    prepared = Mirror(memory / "prepared", upstream.url)
    args = prepare(prepared, upstream)
    undisturbed = clone(prepared, memory / "undisturbed")
    steps = list_steps(undisturbed, args)
    expected = outcome(undisturbed)

    def attempt(number, step):
        mirror = clone(prepared, memory / str(number))
        try:
            was_struck = strike(mirror, args, step, fault)
            mirror.run(*args)
            assert outcome(mirror) == expected
            assert not invariants.temporary_files(mirror)
        except AssertionError as error:
            return f"{step}: {error}"
        finally:
            shutil.rmtree(mirror.folder)
        return None if was_struck else f"{step} was never reached"

    with ThreadPoolExecutor(len(os.sched_getaffinity(0)) + 1) as threads:
        failures = [text for text in threads.map(attempt, range(len(steps)), steps) if text]
    print(f"{len(steps)} steps")
    assert {"pwrite64", "fsync"} <= {step.call for step in steps}
    assert not failures, "\n".join(failures)


def test_bytes_are_durable_before_anything_names_them(strace, mirror, upstream):
    """A kill leaves the kernel's cache intact, so only the order of calls can show this."""
    steps = list_steps(mirror, prepare_sync(mirror, upstream))
    unflushed, story = set(), ""
    for step in steps:
        if step.call in ("write", "pwrite64"):
            unflushed.add(step.path)
        elif step.call in ("fsync", "fdatasync"):
            unflushed.discard(step.path)
            story += {"public/packages": "pool ", "state/pinwheel.db-wal": "commit "}.get(
                step.path, ""
            )
        elif step.call.startswith("rename"):
            assert not unflushed & {step.path, "state/pinwheel.db-wal"}, step
            story += "wheel " if step.path.startswith("state/") else "page "
    assert re.match(r"(commit )+(wheel )+pool commit (page )+commit ", story), story


@pytest.mark.parametrize(
    ("call", "count", "size"), [("fdatasync", 1, 40_000_000), ("syncfs", 60, 0)]
)
def test_a_failed_early_flush_publishes_nothing(strace, mirror, upstream, call, count, size):
    """The kernel reports a lost write once, so the flush of the commit would not hear of it."""
    wheels = [upstream.add(f"p{number}", "1", payload=size) for number in range(count)]
    mirror.pin(*(f"p{number}" for number in range(count)))
    staged = mirror.state / "partial" / (wheels[0].sha256 if size else "")
    done, _ = run_traced(mirror, ["sync"], "-P", staged, f"-einject={call}:error=EIO")
    assert done.returncode == 1
    assert f"cannot flush {staged} to disk" in done.stderr
    assert not list(mirror.root.rglob("*.whl"))
    assert not mirror.query("SELECT * FROM index_files")
    mirror.sync()
    assert len(mirror.releases()) == count


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_a_download_cleanly(mirror, upstream, number):
    prepare_sync(mirror, upstream)
    big = upstream.add("new", "1", payload=4_000_000)
    upstream.fail(r"new-1.*whl$", stall(0.5), times=1)
    process = mirror.start("sync")
    assert upstream.stalled.wait(60)
    process.send_signal(number)
    _, errors = process.communicate(timeout=20)
    assert process.returncode == 1
    assert f"interrupted by {number.name}" in errors
    assert mirror.releases() == {"app==1", "old==1"}
    assert mirror.query("SELECT exit_code FROM run_history") == [(0,), (1,)]
    mirror.sync()
    assert mirror.links()[big.filename].sha256 == big.sha256
    assert not invariants.temporary_files(mirror)


def test_a_signal_during_the_commit_lets_the_pages_finish(strace, mirror, upstream):
    args = prepare_rollback(mirror, upstream)
    renames = "?rename,?renameat,renameat2"
    _, log = run_traced(
        mirror, args, f"-etrace={renames}", f"-einject={renames}:signal=TERM:when=2"
    )
    assert "SIGTERM" in log
    assert mirror.releases() == {"app==1"}
    mirror.run("verify")


def test_root_and_state_on_different_filesystems(mirror, upstream, memory):
    if memory.stat().st_dev == mirror.folder.stat().st_dev:
        pytest.skip("the scratch folder is in /dev/shm too")
    mirror.state = mirror.settings["state"] = memory
    mirror.run(*prepare_sync(mirror, upstream))
    mirror.run("add", INDEX, wheel("own", "1", ["new"], payload=100_000).save(mirror.folder))
    assert mirror.releases() == {"app==2", "new==1", "old==1", "own==1"}
    assert not invariants.temporary_files(mirror)
    mirror.run("verify")


@contextlib.contextmanager
def small_disk(folder):
    """A tmpfs in a mount namespace of its own, reached through the process that holds it."""
    folder.mkdir()
    script = 'mount -t tmpfs -o size=4m tmpfs "$0" && echo mounted && read -r _'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, folder]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, text=True, **pipes) as holder:
        if (answer := holder.stdout.readline()) != "mounted\n":
            pytest.skip(f"cannot mount a tmpfs here: {answer}")
        enter = ["nsenter", f"--target={holder.pid}", "--user", "--mount", "--preserve-credentials"]
        yield Path(f"/proc/{holder.pid}/root{folder}"), enter


class MirrorOnSmallDisk(Mirror):
    def __init__(self, folder, upstream, enter):
        super().__init__(folder, upstream)
        self.enter = enter

    def command(self, *args):
        program, option, config, *rest = super().command(*args)
        return [*self.enter, program, option, re.sub(r"^/proc/\d+/root", "", config), *rest]


@pytest.mark.parametrize("tells_sizes", [True, False])
def test_a_full_disk_loses_nothing(tmp_path, upstream, tells_sizes):
    """The room grows by a page or two at a time, so the disk fills at each stage of the sync."""
    upstream.json = tells_sizes
    with small_disk(tmp_path / "disk") as (disk, enter):
        mirror = MirrorOnSmallDisk(disk / "mirror", upstream.url, enter)
        prepare_sync(mirror, upstream)
        upstream.add("new", "1", payload=100_000)
        mirror.command()
        with (disk / "filler").open("wb", buffering=0) as filler:
            failures = 0
            os.posix_fallocate(filler.fileno(), 0, size := shutil.disk_usage(disk).free)
            while (done := mirror.sync(code=None)).returncode:
                assert done.returncode == 1 and re.search("space|full", done.stderr), done.stderr
                assert_installable(mirror)
                assert list(mirror.root.glob(f"{INDEX}/app/index.html"))
                failures += 1
                filler.truncate(size := size - 8192 * (1 + failures // 40))
        assert failures > 10
        assert "app-2-" in (mirror.root / INDEX / "app/index.html").read_text()
        assert not invariants.temporary_files(mirror)
        mirror.run("verify")
