"""log, diff and status."""

from harness.mirror import INDEX
from harness.upstream import stall
from harness.wheels import ARM, X86, wheel


def words(text):
    return [" ".join(line.split()) for line in text.splitlines()]


def test_log_says_who_changed_what(mirror, upstream):
    for version in ("9.12.0.46", "9.13.0.50"):
        upstream.add("nvidia-cudnn-cu13", version)
        mirror.pin(f"nvidia-cudnn-cu13=={version}")
        mirror.sync()
    mirror.sync()
    mirror.run("add", INDEX, wheel("own", "1").save(mirror.folder), env={"SUDO_USER": "ada"})
    mirror.run("yank", INDEX, "own", "--reason", "two\nlines \x1b[31m")
    mirror.run("remove", INDEX, "own")
    mirror.run("rollback", INDEX, 1)
    text = mirror.run("log", INDEX).stdout
    assert "add by ada" in text and "\x1b" not in text
    assert [line for line in words(text) if not line.startswith(("run ", INDEX, "yanked own"))] == [
        "removed nvidia-cudnn-cu13 9.13.0.50",
        "removed own 1",
        "added own 1",
        "upgraded nvidia-cudnn-cu13 9.12.0.46 → 9.13.0.50",
        "added nvidia-cudnn-cu13 9.12.0.46",
    ]
    runs = mirror.json("log")["runs"]
    assert [[s["snapshot"] for s in r["snapshots"]] for r in runs] == [
        [6],
        [5],
        [4],
        [3],
        [],
        [2],
        [1],
    ]
    assert mirror.json("log", "--limit", 2)["runs"] == runs[:2]


def test_diff_pairs_libraries_across_cuda_majors(mirror, upstream):
    old = {"nvidia-cublas-cu12": "12.8.4.1", "nvidia-nccl-cu12": "2.27.7", "gone": "1", "lib": "2"}
    new = {"nvidia-cublas": "13.0.0.19", "nvidia-nccl-cu13": "2.27.7", "come": "1", "lib": "1"}
    for name, version in [*old.items(), *new.items()]:
        upstream.add(name, version)
    mirror.pin(*map("==".join, old.items()), index="cu128")
    mirror.pin(*map("==".join, new.items()), "nvidia-cublas-cu13==13.0.0.19")
    mirror.sync()
    assert set(words(mirror.run("diff", "cu128", f"{INDEX}@1").stdout)) == {
        "upgraded nvidia-cublas-cu12 12.8.4.1 → nvidia-cublas 13.0.0.19",
        "added nvidia-cublas-cu13 13.0.0.19 (alias of nvidia-cublas)",
        "renamed nvidia-nccl-cu12 2.27.7 → nvidia-nccl-cu13 2.27.7",
        "downgraded lib 2 → 1",
        "added come 1",
        "removed gone 1",
    }
    assert mirror.json("diff", INDEX, f"{INDEX}@1")["changes"] == []


def test_status_shows_the_support_matrix(mirror, upstream):
    mirror.settings["platforms"] = "linux_x86_64, linux_aarch64"
    upstream.add("nvidia-cudnn-cu13", "9.12.0.46", payload=70_000)
    x86 = upstream.add("nvidia-cudnn-cu13", "9.13.0.50", tag=X86, payload=50_000)
    arm = upstream.add("nvidia-cudnn-cu13", "9.13.0.50", tag=ARM, payload=20_000)
    nccl = upstream.add("nvidia-nccl-cu13", "2.27.7")
    mirror.pin("nvidia-cudnn-cu13<9.13", "nvidia-cudnn-cu13==9.13.0.50", "nvidia-nccl-cu13")
    mirror.indexes[INDEX].update(stage="legacy", frozen="yes")
    assert "No sync has run yet" in mirror.run("status").stdout
    assert not mirror.state.exists()
    mirror.sync()
    row = words(mirror.run("status").stdout)[1]
    assert row.startswith(f"{INDEX} legacy, frozen 13.0 9.13.0.50 2.27.7 ")
    [index] = mirror.json("status")["indexes"]
    assert index["bytes"] == sum(len(dist.data) for dist in upstream.dists.values())
    assert index["download_bytes"] == {
        "linux_x86_64": len(x86.data) + len(nccl.data),
        "linux_aarch64": len(arm.data) + len(nccl.data),
    }
    mirror.run("yank", INDEX, "nvidia-cudnn==9.13.0.50")
    assert mirror.json("status")["indexes"][0]["cudnn"] == "9.12.0.46"


def test_status_fails_until_the_failed_index_syncs(mirror, upstream):
    upstream.add("lib", "1")
    mirror.pin("lib", index="other")
    mirror.pin("late")
    mirror.sync(code=1)
    mirror.run("gc")
    mirror.sync("other")
    assert "late" in mirror.run("status", code=1).stderr
    assert [bool(i["last_success"]) for i in mirror.json("status", code=1)["indexes"]] == [
        True,
        False,
    ]
    upstream.add("late", "1")
    mirror.sync()
    assert not mirror.run("status").stderr


def test_status_tells_a_running_sync_from_a_killed_one(mirror, upstream):
    upstream.add("lib", "1")
    mirror.pin("lib")
    mirror.sync()
    upstream.add("lib", "2")
    upstream.fail("/files/", stall(0.5), times=1)
    process = mirror.start("sync")
    assert upstream.stalled.wait(60)
    mirror.run("status")
    process.kill()
    process.communicate()
    assert "did not finish" in mirror.run("status", code=1).stderr
    assert "unfinished" in mirror.run("log").stdout
    mirror.sync()
    mirror.run("status")


def test_status_names_an_index_that_left_the_config(mirror, upstream):
    upstream.add("lib", "1")
    mirror.pin("lib", index="cu118")
    mirror.pin("lib")
    mirror.sync()
    del mirror.indexes["cu118"]
    assert "pinwheel retire cu118" in mirror.run("status").stderr
    mirror.run("retire", "cu118")
    assert [index["index"] for index in mirror.json("status")["indexes"]] == [INDEX]
