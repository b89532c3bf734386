"""`purge`, and wildcards in the block list."""

import shutil
from urllib.parse import unquote

import pytest
from harness.mirror import INDEX
from harness.wheels import ARM, X86, sdist, wheel


def names_in(folder):
    return {path.name for path in (folder / "packages").rglob("*") if path.is_file()}


@pytest.fixture
def stocked(mirror, upstream):
    """evil 1.1 is in three indexes and on a drive. Only history has old 1 and evil 1.0."""
    mirror.settings["public_url"] = "https://mirror.example/w"
    mirror.settings["platforms"] = "linux_x86_64, linux_aarch64"
    mirror.extra = "[publish drive]\nto = drive\n"
    (mirror.folder / "drive").mkdir()
    for project, version in [("old", "1"), ("old", "2"), ("evil", "1.0")]:
        upstream.add(project, version)
    mirror.pin("old==1", "evil==1.0", keep=1)
    mirror.sync()
    upstream.add("evil", "1.1+cpu", tag=X86)
    upstream.add("evil", "1.1", tag=ARM)
    upstream.put(sdist("evil", "1.1"))
    mirror.indexes[INDEX]["allow"] = "wrong-accelerator"
    for index in (INDEX, "frozen", "gone"):
        mirror.pin("old==2", "evil", index=index, sdists="yes")
    mirror.indexes["frozen"]["frozen"] = "yes"
    mirror.sync()
    del mirror.indexes["gone"]
    return mirror


def test_purge_deletes_its_files_everywhere_and_no_others(stocked, upstream):
    drive = stocked.folder / "drive"
    before = names_in(stocked.root)
    doomed = {name for name in before if name.startswith("evil-1.1")}
    assert len(doomed) == 5
    rehearsal = stocked.json("purge", "Evil == 1.1", "--dry-run")
    assert names_in(stocked.root) == before
    assert "evil==1.1" in stocked.releases()
    assert not stocked.query("SELECT * FROM purges")

    document = stocked.json("purge", "Evil == 1.1", "--reason", "steals keys")
    assert (document["deleted"], document["urls"]) == (rehearsal["deleted"], rehearsal["urls"])
    assert document["bytes"] == sum(file["size"] for file in document["deleted"]) > 0
    assert (document["reason"], document["undo"]) == ("steals keys", False)
    assert names_in(stocked.root) == names_in(drive) == before - doomed
    for index in (INDEX, "frozen", "gone"):
        assert stocked.releases(index) == {"old==2"}
        assert not (drive / index / "evil").exists()
        assert f"https://mirror.example/w/{index}/evil/" in document["urls"]
    files = [url for url in document["urls"] if "/w/packages/" in url]
    assert {unquote(url.rpartition("/")[2]) for url in files} == doomed
    assert files[0] in stocked.run("purge", "evil==1.1").stdout
    assert "purged evil==1.1: steals keys" in stocked.run("log", INDEX).stdout
    record = {"requirement": "evil==1.1", "reason": "steals keys", "undo": False}
    assert stocked.json("log")["runs"][1]["purge"] == record
    stocked.run("verify")

    upstream.requests.clear()
    stocked.sync()
    assert stocked.releases() == {"old==2", "evil==1.0"}
    assert not upstream.asked("evil-1.1")
    stocked.run("rollback", INDEX, 1)
    assert stocked.releases() == {"old==1", "evil==1.0"}


def test_no_command_brings_a_purged_release_back_until_it_is_undone(stocked, tmp_path):
    stocked.run("purge", "evil", "--reason", "steals keys")
    assert not [name for name in names_in(stocked.root) if name.startswith("evil")]
    assert "a purge (steals keys)" in stocked.sync(code=1).stderr
    stocked.run("add", INDEX, wheel("evil", "7").save(tmp_path), code=1)
    stocked.run("promote", f"{INDEX}@2", "frozen", "evil", code=1)
    stocked.run("rollback", "frozen", 1)
    assert stocked.releases() == stocked.releases("frozen") == {"old==2"}

    assert "purged: evil" in stocked.run("purge", "evil==1.1", "--undo", code=2).stderr
    stocked.run("purge", "evil", "--undo", "--dry-run")
    stocked.sync(code=1)
    stocked.run("purge", "EVIL", "--undo", "--reason", "false alarm")
    assert "lifted the purge of evil: false alarm" in stocked.run("log").stdout
    stocked.sync()
    assert "evil==1.1" in stocked.releases()
    assert names_in(stocked.folder / "drive") == names_in(stocked.root)
    stocked.run("verify")


@pytest.mark.parametrize("loses_root", [False, True])
def test_a_purge_outlasts_a_restore(stocked, tmp_path, loses_root):
    for name in ("state", "public"):
        shutil.copytree(stocked.folder / name, tmp_path / name)
    stocked.run("purge", "evil==1.1", "--reason", "a secret")
    assert "secret" not in (stocked.root / "browse/purged.json").read_text()
    for name in ("state", "public")[: 1 + loses_root]:
        shutil.rmtree(stocked.folder / name)
        shutil.copytree(tmp_path / name, stocked.folder / name)
    stocked.run("verify", "--repair")
    stocked.sync()
    assert stocked.releases() == {"old==2", "evil==1.0"}
    assert not any(name.startswith("evil-1.1") for name in names_in(stocked.folder / "drive"))


def test_a_destination_that_was_away_follows_later(stocked):
    drive = stocked.folder / "drive"
    drive.rename(stocked.folder / "away")
    drive.touch()
    stocked.run("purge", "evil==1.0", code=1)
    drive.unlink()
    (stocked.folder / "away").rename(drive)
    stocked.run("status", code=1)
    stocked.run("publish")
    assert names_in(drive) == names_in(stocked.root)
    assert not any(name.startswith("evil-1.0") for name in names_in(drive))


def test_a_run_that_rebuilds_blocks_and_asks_to_be_repeated(stocked):
    shutil.rmtree(stocked.state)
    before = names_in(stocked.root)
    assert "purge it again" in stocked.run("purge", "evil", code=1).stderr
    assert (stocked.releases(), names_in(stocked.root)) == ({"old==2"}, before)
    stocked.run("purge", "evil")
    for folder in (stocked.root, stocked.folder / "drive"):
        assert names_in(folder) == {name for name in before if name.startswith("old")}


def test_purge_takes_aliases_along_and_reports_what_it_breaks(mirror, upstream):
    upstream.add("nvidia-cublas", "13.0.0.19")
    upstream.add("app", "1", ["nvidia-cublas"])
    mirror.pin("nvidia-cublas-cu13==13.0.0.19", "app")
    mirror.sync()
    assert "alias of nvidia-cublas" in mirror.run("purge", "-n", "nvidia-cublas-cu13").stderr
    done = mirror.run("purge", "nvidia-cublas", code=1)
    assert "[blocked-dependency]" in done.stderr
    assert "\n  /packages/" in done.stdout
    assert mirror.releases() == {"app==1"}


def test_purge_blocks_what_the_mirror_never_had(mirror, upstream):
    upstream.add("evil", "1")
    mirror.pin("evil")
    assert "never had" in mirror.run("purge", "evil").stderr
    mirror.sync(code=1)
    assert not upstream.asked("/files/")


@pytest.mark.parametrize(
    "text", ["", "e*", "evil=1", "evil[x]", "evil; os_name=='nt'", "evil-1.0-py3-none-any.whl"]
)
def test_purge_refuses_what_is_no_release(mirror, text):
    mirror.pin()
    assert "give NAME or NAME==VERSION" in mirror.run("purge", text, code=2).stderr
    assert not mirror.query("SELECT * FROM purges")


def test_the_block_list_takes_wildcards(mirror, upstream):
    names = ["corp-a", "corp-b-c", "corporate", "corp", "x-nightly", "y-nightly"]
    for name in names:
        upstream.add(name, "2.0" if name == "y-nightly" else "1.0")
    mirror.pin(*names, frozen="yes")
    mirror.sync()
    mirror.block("\ufeff Corp_*  # ours\r", "*.nightly == 1.*")
    mirror.sync()
    assert mirror.releases() == {"corporate==1.0", "corp==1.0", "y-nightly==2.0"}
    mirror.pin("corp-a", index="other")
    assert "blocked.txt:1" in mirror.sync(code=1).stderr
    for line in ("*", "* corp", "corp-*=1", "corp-?"):
        mirror.block("", line)
        assert "blocked.txt:2" in mirror.sync(code=2).stderr
    mirror.block()
    mirror.pin("corp-*", index="other")
    assert "[bad-pin]" in mirror.sync(code=1).stderr
