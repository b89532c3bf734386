"""Publishing to a folder, by itself and through rclone."""

import itertools
import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from harness import tree
from harness.clients import pip_install
from harness.mirror import INDEX, Mirror, cron_environment
from harness.publishing import RCLONE, aim, contents, wrap_rclone
from harness.replies import wait_until

needs_rclone = pytest.mark.skipif(not RCLONE, reason="rclone is not installed")
both_ways = pytest.mark.parametrize(
    "target",
    ["", pytest.param(":local:", marks=needs_rclone)],
    ids=["folder", "rclone"],
    indirect=True,
)


@pytest.fixture
def destination(tmp_path):
    return tmp_path / "the destination"


@pytest.fixture
def filled(mirror, upstream):
    upstream.add("a", "1.0", ["b==1.0"])
    upstream.add("b", "1.0+cu130")
    mirror.pin("a")
    mirror.sync()
    return mirror


@pytest.fixture
def target(request, filled, destination):
    """A filled mirror that is yet to publish to `destination`."""
    aim(filled, f"{getattr(request, 'param', '')}{destination}")
    return filled


def rewritten(folder, before):
    now = tree.fingerprint(folder).items()
    return {str(p.relative_to(folder)) for p, info in now if before.get(p) != info}


@both_ways
def test_only_what_changed_is_sent(target, upstream, destination):
    (target.root / "private.txt").write_text("not ours")
    target.run("publish")
    (target.root / "private.txt").unlink()
    assert contents(destination) == contents(target.root)
    assert [path.name[:19] for path in destination.glob(".*")] == [".pinwheel-published"]
    before = tree.fingerprint(destination)
    target.run("publish")
    assert not rewritten(destination, before)
    upstream.add("a", "2.0")
    target.sync()
    assert contents(destination) == contents(target.root)
    assert not [path for path in rewritten(destination, before) if "/b/" in path or "-1.0" in path]


@needs_rclone
@pytest.mark.parametrize(
    "setting", ["DRY_RUN=true", "MAX_DEPTH=1", "INTERACTIVE=true", "ERROR_ON_NO_TRANSFER=true"]
)
def test_options_meant_for_other_rclone_jobs_leave_out_nothing(filled, destination, setting):
    aim(filled, f":local:{destination}")
    filled.run("publish", env=dict([f"RCLONE_{setting}".split("=")]), stdin=subprocess.DEVNULL)
    assert contents(destination) == contents(filled.root)


def test_a_wheel_is_unlinked_at_once_and_deleted_with_gc(target, destination):
    target.run("publish")
    (destination / INDEX / "a/notes.txt").write_text("someone else's")
    target.pin("b")
    target.block("a")
    target.sync()
    assert tree.projects(destination / INDEX) == ["b"]
    assert [path.name for path in (destination / INDEX / "a").iterdir()] == ["notes.txt"]
    assert list(destination.rglob("a-1.0-*.whl"))
    target.run("gc", "--older-than", "0")
    assert contents(destination) == {
        **contents(target.root),
        f"{INDEX}/a/notes.txt": b"someone else's",
    }


def test_damage_at_the_destination_is_repaired(target, destination):
    target.run("publish")
    next(destination.rglob("a-1.0-*.whl")).unlink()
    next(destination.rglob("b-1.0*.whl")).write_bytes(b"cut")
    (destination / INDEX / "b/index.json").unlink()
    assert "restoring" in target.run("publish").stderr
    assert contents(destination) == contents(target.root)


def test_a_foreign_page_is_not_replaced(target, destination):
    (destination / INDEX / "a").mkdir(parents=True)
    (destination / INDEX / "a/index.html").write_text("theirs")
    (destination / "index.html").write_text("their front page")
    before = contents(destination)
    assert f"in the way: {INDEX}/a/index.html" in target.run("publish", code=1).stderr
    assert contents(destination) == before
    (destination / INDEX / "a/index.html").unlink()
    assert "leaving index.html" in target.run("publish").stderr
    assert contents(destination) == {**contents(target.root), "index.html": b"their front page"}


@both_ways
def test_a_copy_made_by_hand_is_taken_over(target, upstream, destination):
    shutil.copytree(target.root, destination)
    before = tree.fingerprint(destination)
    target.run("publish")
    assert [path[:9] for path in rewritten(destination, before)] == [".pinwheel"]
    upstream.add("a", "2.0")
    target.sync()
    assert contents(destination) == contents(target.root)


@pytest.mark.parametrize("loss", ["drive", "record", "record's end", "state", "root's id"])
def test_publishing_goes_on_after_a_loss(filled, upstream, destination, loss):
    aim(filled, destination)
    filled.run("publish")
    record = next(destination.glob(".pinwheel-published-*"))
    {
        "drive": lambda: shutil.rmtree(destination),
        "record": record.unlink,
        "record's end": lambda: record.write_bytes(record.read_bytes()[:99]),
        "state": lambda: (shutil.rmtree(filled.state), filled.run("verify", "--repair")),
        "root's id": (filled.root / ".pinwheel-id").unlink,
    }[loss]()
    upstream.add("b", "2.0")
    filled.pin("b==2.0")
    filled.block("a")
    filled.sync()
    filled.run("gc", "--older-than", "0")
    assert contents(destination) == contents(filled.root)


def test_two_drives_take_turns(filled, upstream, destination, tmp_path):
    aim(filled, destination)
    filled.run("publish")
    destination.rename(tmp_path / "on the shelf")
    upstream.add("a", "2.0")
    filled.sync()
    destination.rename(tmp_path / "in the post")
    (tmp_path / "on the shelf").rename(destination)
    filled.run("publish")
    assert contents(destination) == contents(tmp_path / "in the post") == contents(filled.root)


def test_another_mirror_deletes_nothing_of_ours(filled, upstream, destination, tmp_path):
    aim(filled, destination)
    filled.run("publish")
    other = Mirror(tmp_path / "other", upstream.url)
    other.pin("b", index="other")
    aim(other, destination)
    other.sync()
    other.run("gc", "--older-than", "0")
    assert contents(filled.root).items() <= contents(destination).items()
    assert pip_install((destination / "other").as_uri(), "b") == {"b==1.0+cu130"}


def test_a_record_cannot_name_a_file_outside(filled, destination, tmp_path):
    aim(filled, destination)
    filled.run("publish")
    (tmp_path / "outside").write_text("x")
    record = next(destination.glob(".pinwheel-published-*"))
    document = json.loads(record.read_text())
    document["files"]["packages/../../outside"] = {"size": 1}
    record.write_text(json.dumps(document))
    filled.run("publish")
    assert (tmp_path / "outside").exists()


def test_a_damaged_wheel_is_not_sent(filled, destination):
    path = next(filled.root.rglob("a-1.0-*.whl"))
    path.write_bytes(path.read_bytes()[::-1])
    aim(filled, destination)
    assert "sha256" in filled.run("publish", code=1).stderr
    assert not destination.exists()


def test_another_site_serves_the_drive_or_syncs_from_it(filled, destination, tmp_path):
    aim(filled, destination)
    filled.run("publish")
    assert pip_install((destination / INDEX).as_uri(), "a") == {"a==1.0", "b==1.0+cu130"}
    site = Mirror(tmp_path / "site", (destination / INDEX).as_uri())
    site.pin("a")
    path = next(destination.rglob("b-1.0*.whl"))
    whole = path.read_bytes()
    path.write_bytes(whole.replace(b"__version__", b"__VERSION__"))
    assert "sha256" in site.sync(code=1).stderr
    assert not site.releases()
    path.write_bytes(whole)
    site.sync()
    assert site.releases() == filled.releases()


def test_failed_targets_do_not_stop_the_others(filled, destination, tmp_path):
    targets = {"drive": tmp_path / "usb/whl", "cdn": "cdn:x", "good": destination}
    filled.extra = "".join(f"[publish {name}]\nto = {to}\n" for name, to in targets.items())
    said = filled.run("publish", code=1, env={"PATH": str(tmp_path)}).stderr
    for words in ("mount its drive", "rclone is not on the PATH"):
        assert words in said
    assert not (tmp_path / "usb").exists()
    assert contents(destination) == contents(filled.root)
    filled.run("publish", "good")


@needs_rclone
@pytest.mark.parametrize("secret", ["hunter2", "'hunter2,x:hunter2'", '"hunter2\\""hunter2"'])
def test_keys_in_a_destination_are_not_shown(filled, secret):
    aim(filled, f":nobackend,secret_access_key={secret}:bucket")
    done = filled.run("publish", "--json", code=1)
    assert "nobackend" in done.stderr
    assert "hunter2" not in done.stdout + done.stderr
    assert not any(b"hunter2" in data for data in contents(filled.state).values())


def assert_dependencies_are_met(index_folder, upstream):
    in_html = {name for folder in index_folder.glob("*/") for name in tree.links(folder)}
    pages = [json.loads(path.read_text()) for path in index_folder.glob("*/index.json")]
    in_json = {file["filename"] for page in pages for file in page["files"]}
    for name in in_html | in_json:
        for line in upstream.dists[name].metadata.decode().splitlines():
            if line.startswith("Requires-Dist: "):
                project, version = line.split()[1].split("==")
                assert f"{project}-{version}-py3-none-any.whl" in in_html & in_json, name


@needs_rclone
def test_the_destination_is_whole_after_each_step(mirror, upstream, destination, tmp_path):
    """The names sort against the order of dependency, on the way in and on the way out."""
    for version in ("1", "2"):
        upstream.add("a", version, [f"b=={version}"])
        upstream.add("b", version, [f"c=={version}"])
        upstream.add("c", version)
    upstream.add("z", "1", ["b==1"])
    steps = tmp_path / "steps"
    steps.mkdir()
    script = f"""
        "$RCLONE" "$@" || exit
        [ ! -d "{destination}" ] || cp -r "{destination}/." "$(mktemp -d -p "{steps}")"
    """
    environment = wrap_rclone(tmp_path / "bin", script)
    aim(mirror, f":local:{destination}")
    mirror.pin("a==1", "z", keep=1)
    mirror.sync(env=environment)
    mirror.pin("a==2")
    mirror.block("z")
    mirror.sync(env=environment)
    assert mirror.releases() == {"a==2", "b==2", "c==2"}
    assert contents(destination) == contents(mirror.root)
    assert len(list(steps.iterdir())) > 10
    for step in steps.iterdir():
        tree.assert_whole(step / INDEX)
        assert_dependencies_are_met(step / INDEX, upstream)


@pytest.mark.skipif(not shutil.which("strace"), reason="strace is not installed")
def test_a_folder_is_whole_after_a_kill_at_any_rename(mirror, upstream, destination, tmp_path):
    for version in ("1", "2"):
        upstream.add("a", version, [f"b=={version}"])
        upstream.add("b", version)
    aim(mirror, tmp_path / "old")
    mirror.pin("a==1", keep=1)
    mirror.sync()
    mirror.extra = ""
    mirror.pin("a==2")
    mirror.sync()
    mirror.run("gc", "--older-than", "0")
    aim(mirror, destination)
    for count in itertools.count(1):
        shutil.copytree(tmp_path / "old", destination)
        command = ["strace", "-o", os.devnull, "-e", "trace=/^rename"]
        command += ["-e", f"inject=/^rename:signal=KILL:when={count}", *mirror.command("publish")]
        done = subprocess.run(command, env=cron_environment(ASAN_OPTIONS="detect_leaks=0"))
        tree.assert_whole(destination / INDEX)
        assert_dependencies_are_met(destination / INDEX, upstream)
        mirror.run("publish")
        assert contents(destination) == contents(mirror.root)
        assert not (destination / ".pinwheel-tmp").exists()
        assert not list(mirror.state.rglob(".pinwheel-tmp"))
        if done.returncode == 0:
            break
        assert done.returncode == -signal.SIGKILL
        shutil.rmtree(destination)
    assert count > 16


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM])
def test_rclone_does_not_outlive_pinwheel(filled, destination, tmp_path, stop):
    note = tmp_path / "pid"
    environment = wrap_rclone(tmp_path / "bin", f'echo $$ >"{note}"; exec sleep 300')
    aim(filled, f":local:{destination}")
    with subprocess.Popen(filled.command("publish"), env=cron_environment(**environment)) as run:
        wait_until(lambda: note.exists() and note.read_text())
        run.send_signal(stop)
    assert run.returncode != 0
    wait_until(lambda: not is_running(int(note.read_text())))
