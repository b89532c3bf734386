"""Folders into which CI drops wheels, in any order and at any time."""

import os
import random
import time

import pytest
from harness.clients import pip_install
from harness.mirror import INDEX
from harness.tree import fingerprint
from harness.upstream import status
from harness.wheels import WIN, X86, wheel


@pytest.fixture(autouse=True)
def folder(mirror, upstream):
    mirror.settings.update(own="torch*", platforms="linux_x86_64, win_amd64", pythons="3.11, 3.12")
    mirror.indexes = {INDEX: {"incoming": "in"}}
    upstream.add("lib", "1")
    return mirror.folder / "in"


def codes(document):
    return [problem["code"] for problem in document["problems"]]


def names_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def make_old(path):
    os.utime(path, (time.time() - 3600,) * 2)


def test_sync_makes_the_folder_and_takes_wheels_with_what_they_need(mirror, folder):
    mirror.sync()
    assert folder.is_dir()
    dropped = wheel("torch", "1", ["lib"]).save(folder)
    assert mirror.json("status")["indexes"][0]["incoming"] == [dropped.name]
    (index,) = mirror.json("sync")["indexes"]
    assert [entry["filename"].split("-")[0] for entry in index["added"]] == ["lib", "torch"]
    assert pip_install(mirror.url(), "torch") == {"torch==1", "lib==1"}
    assert not names_in(folder)
    wheel("torch", "1", ["lib"]).save(folder)
    assert mirror.json("sync")["indexes"][0]["snapshot"] == index["snapshot"]
    assert not names_in(folder)


def test_a_dry_run_shows_the_wheels_and_touches_nothing(mirror, folder):
    mirror.pin("torch[x]")
    wheel("torch", "1", ["lib; extra == 'x'"]).save(folder)
    (folder / "junk-1-py3-none-any.whl").write_text("no zip")
    before = fingerprint(folder)
    assert "would add 2 files" in mirror.sync("-n", code=1).stdout
    assert fingerprint(folder) == before
    assert not mirror.releases()


def test_a_wheel_waits_for_the_own_project_that_it_needs_on_its_targets(mirror, folder):
    early = wheel("torchvision", "1", ["torch==2", "lib"], tag=X86).save(folder)
    wheel("torch", "2", tag=WIN).save(folder)
    assert codes(mirror.json("sync")) == ["waiting"]
    shown = mirror.run("status")
    assert early.name in shown.stdout
    assert "torch==2" in shown.stderr
    assert mirror.releases() == {"torch==2"}
    wheel("torch", "2", tag=X86).save(folder)
    assert not codes(mirror.json("sync"))
    assert not codes(mirror.json("status"))
    assert mirror.releases() == {"torch==2", "torchvision==1", "lib==1"}


def test_a_waiting_wheel_is_not_read_whole(mirror, folder):
    """Its damage therefore shows only when its turn comes."""
    dist = wheel("torchvision", "1", ["torch"], payload=10_000)
    dist.data = dist.data[:5000] + bytes(10) + dist.data[5010:]
    dist.save(folder)
    assert codes(mirror.json("sync")) == ["waiting"]
    wheel("torch", "1").save(folder)
    assert codes(mirror.json("sync", code=1)) == ["bad-wheel", "not-taken"]


def test_it_also_waits_where_a_dependency_needs_the_own_project(mirror, upstream, folder):
    upstream.add("kernels", "1", ["torch==2"])
    wheel("torchtune", "1", ["kernels"]).save(folder)
    assert codes(mirror.json("sync")) == ["waiting"]
    wheel("torch", "2").save(folder)
    mirror.sync()
    assert mirror.releases() == {"torchtune==1", "kernels==1", "torch==2"}


@pytest.mark.parametrize("seed", range(3))
def test_in_any_order_only_whole_releases_appear(mirror, folder, seed):
    def night(number):
        tags = [f"cp3{m}-cp3{m}-{p}" for m in (11, 12) for p in ("linux_x86_64", "win_amd64")]
        needs = {"torch": ["lib"], "torchvision": [f"torch=={number}"]}
        return [wheel(name, str(number), needs[name], tag=tag) for name in needs for tag in tags]

    mirror.indexes[INDEX]["deny"] = "incomplete"
    for dist in night(1):
        dist.save(folder)
    mirror.sync()
    arrived = set()
    for dist in random.Random(seed).sample(night(2), 8):
        arrived.add(dist.save(folder).name)
        assert set(codes(mirror.json("sync"))) <= {"waiting"}
        published = {name for name in mirror.links() if "-2-" in name}
        torch = {name for name in arrived if name.startswith("torch-")}
        assert published == (arrived if len(arrived) == 8 else torch if len(torch) == 4 else set())
        assert set(names_in(folder)) == arrived - published


@pytest.mark.parametrize("padding", [False, True])
@pytest.mark.parametrize("size", [0, 1, 5000, -1 - 22])
def test_a_file_that_is_still_being_copied_is_left_alone(mirror, folder, size, padding):
    dist = wheel("torch", "1", payload=10_000)
    path = dist.save(folder)
    path.write_bytes(dist.data[:size].ljust(len(dist.data) * padding, b"\0"))
    (folder / f".{path.name}.Xq3f").write_bytes(dist.data)
    (folder / f"{path.name}.part").write_bytes(dist.data)
    before = fingerprint(folder)
    assert codes(mirror.json("sync")) == ["waiting"]
    assert fingerprint(folder) == before
    dist.save(folder)
    assert not codes(mirror.json("sync"))
    assert mirror.links()[dist.filename].sha256 == dist.sha256


def test_a_copy_that_was_given_up_is_refused(mirror, folder):
    path = wheel("torch", "1").save(folder)
    os.truncate(path, 100)
    make_old(path)
    assert codes(mirror.json("sync", code=1)) == ["bad-wheel", "not-taken"]


def test_refused_wheels_move_aside_with_their_reasons_and_the_others_go_on(mirror, folder):
    wheel("torch", "1").save(folder)
    mirror.sync()
    mirror.block("torchbad")
    (folder / "junk-1-py3-none-any.whl").write_text("no zip")
    expected = {
        "junk-1-py3-none-any.whl": "bad-wheel",
        wheel("torch", "1", payload=1).save(folder).name: "changed-file",
        wheel("torch", "2", ["lib==9"]).save(folder).name: "unresolvable",
        wheel("torchbad", "1").save(folder).name: "blocked",
        wheel("torchmac", "1", tag="py3-none-macosx_14_0_arm64").save(folder).name: "no-target",
    }
    waiting = wheel("torchvision", "1", ["torch==2"]).save(folder)
    wheel("torchaudio", "1").save(folder)
    assert {*codes(mirror.json("sync", code=1))} == {*expected.values(), "waiting", "not-taken"}
    assert mirror.releases() == {"torch==1", "torchaudio==1"}
    assert waiting.exists()
    for name, code in expected.items():
        assert (folder / "refused" / name).exists()
        assert (folder / "refused" / f"{name}.reason").read_text().startswith(f"[{code}] ")
    assert codes(mirror.json("sync")) == codes(mirror.json("status")) == ["waiting", "not-taken"]

    (folder / "junk-1-py3-none-any.whl").write_text("again")
    mirror.sync(code=1)
    assert (folder / "refused/junk-1-py3-none-any.whl").read_text() == "no zip"
    assert (folder / "refused/junk-1-py3-none-any.whl.2").read_text() == "again"


def test_a_gap_is_refused_as_by_add(mirror, upstream, folder):
    upstream.add("nccl", "1", tag=X86)
    path = wheel("torch", "1", ["nccl"]).save(folder)
    assert codes(mirror.json("sync", code=1)) == ["gap", "not-taken"]
    assert (folder / "refused" / path.name).exists()


@pytest.mark.parametrize("where", ["/simple/lib", "/files/lib"])
def test_an_outage_refuses_nothing(mirror, upstream, folder, where):
    upstream.fail(where, status(503), times=1)
    path = wheel("torch", "1", ["lib"]).save(folder)
    assert "waiting" in codes(mirror.json("sync", code=1))
    assert names_in(folder) == [path.name]
    mirror.sync()
    assert mirror.releases() == {"torch==1", "lib==1"}


def test_pinned_builds_that_belong_together_come_in_together(mirror, folder):
    def drop(name, version):
        wheel(name, version, [f"torch=={version}"] * (name != "torch")).save(folder)

    mirror.pin("torch", "torchvision", deny="conflict")
    drop("torch", "1")
    drop("torchvision", "1")
    mirror.sync()
    drop("torch", "2")
    assert codes(mirror.json("sync")) == ["waiting"]
    drop("torchvision", "2")
    assert not codes(mirror.json("sync"))
    assert len(mirror.releases()) == 4


def test_a_held_index_takes_nothing(mirror, folder):
    mirror.pin("lib")
    for version in "12":
        wheel("torch", version).save(folder)
        mirror.sync()
    mirror.run("rollback", INDEX)
    wheel("torch", "3").save(folder)
    assert f"{INDEX} is held\n" in mirror.sync().stderr.replace(" [waiting]", "")
    mirror.sync("--unhold")
    assert mirror.releases() == {"lib==1", "torch==1", "torch==3"}


def test_what_is_no_wheel_at_the_top_is_named_and_left(mirror, folder):
    wheel("torch", "1").save(folder / "job-7")
    (folder / "torch-2-py3-none-any.whl").symlink_to(wheel("torch", "2").save(mirror.folder))
    (folder / "torch-3.tar.gz").touch()
    make_old(folder / "torch-3.tar.gz")
    (problem,) = mirror.json("sync")["problems"]
    assert "job-7/, torch-2-py3-none-any.whl, torch-3.tar.gz" in problem["message"]
    assert not mirror.releases()


def test_a_folder_that_cannot_be_used_stops_no_other_index(mirror, folder):
    mirror.write("file")
    mirror.indexes["other"] = {"incoming": "file"}
    wheel("torch", "1").save(folder)
    assert codes(mirror.json("sync", code=1)) == ["incoming-failed"]
    assert set(codes(mirror.json("status", code=1))) == {"incoming-failed"}
    assert mirror.releases() == {"torch==1"}


@pytest.mark.parametrize("path", ["in", "in/", "in/inner", ".", "public/in", "state/incoming"])
def test_the_folder_serves_one_index_and_nothing_else(mirror, path):
    mirror.indexes["other"] = {"incoming": path}
    assert "incoming: " in mirror.sync(code=2).stderr


def test_the_folder_is_no_upstream_and_is_not_published(mirror, folder):
    mirror.extra = "[upstream local]\nurl = in\nprojects = a\n"
    assert "is an upstream too" in mirror.sync(code=2).stderr
    mirror.indexes[INDEX]["incoming"] = "www/in"
    mirror.extra = "[publish site]\nto = www\n"
    assert "holds an incoming folder" in mirror.sync(code=2).stderr
