"""Which release `bump` chooses, and what `outdated` says of the same."""

from datetime import UTC, datetime, timedelta

import pytest
from harness import cuda, osv
from harness.mirror import INDEX
from harness.upstream import status
from harness.wheels import ARM, X86

PINS = "pins/nightly-cu130.txt"
YESTERDAY = (datetime.now(UTC) - timedelta(days=1)).isoformat()


def pins(mirror, name=PINS):
    return (mirror.folder / name).read_text().splitlines()


def reasons(document):
    """For each pin that left something, the reason for each version."""
    return {
        pin["project"]: {newer["version"]: newer["obstacle"] for newer in pin["newer"]}
        for pin in document["left"]
    }


def stock(upstream, name, *versions, **options):
    return [upstream.add(name, version, **options) for version in versions]


def lock_step(upstream, *versions):
    for version in versions:
        upstream.add("torch", version)
        upstream.add("torchvision", f"0.{version}", [f"torch=={version}"])


def test_each_kind_of_release_that_does_not_fit_is_left_with_its_reason(mirror, upstream):
    mirror.settings.update(platforms="linux_x86_64, linux_aarch64", cooldown="7d")
    stock(upstream, "a", "1", "2", "3", "6", "9rc1")
    upstream.add("a", "4", tag=X86)
    upstream.add("a", "4.5", python=">=3.12")
    upstream.add("a", "5").yanked = ""
    upstream.add("a", "7").upload_time = YESTERDAY
    upstream.add("a", "8", ["absent"])
    mirror.block("a==6")
    mirror.pin("a==1")
    found = mirror.json("bump", INDEX, "a!=3")
    assert pins(mirror) == ["a==2"]
    assert found["moved"] == [
        {"project": "a", "place": f"{PINS}:1", "from": "1", "to": "2", "indexes": [INDEX]}
    ]
    assert reasons(found)["a"] == {
        "9rc1": "prerelease",
        "8": "problem",
        "7": "cooldown",
        "6": "blocked",
        "5": "yanked",
        "4.5": "targets",
        "4": "targets",
        "3": "bound",
    }
    assert found["summary"].startswith(f"Bump a to 2 in {INDEX}\n\n- a 1 → 2 ({PINS}:1)\n")
    assert "absent" in found["left"][0]["newer"][1]["message"]
    assert not upstream.asked(r"\.whl$") and not mirror.root.exists()

    (pin,) = mirror.json("outdated")["outdated"]
    assert {newer["version"]: newer["obstacle"] for newer in pin["newer"]} == {
        "8": "problem",
        "7": "cooldown",
        "4.5": "targets",
        "4": "targets",
        "3": None,
    }


def test_a_prerelease_replaces_only_a_prerelease(mirror, upstream):
    stock(upstream, "a", "1", "2rc1")
    stock(upstream, "b", "1.dev1", "1", "2.dev5")
    mirror.pin("--pre", "a==1", "b==1.dev1")
    mirror.run("bump", INDEX)
    assert pins(mirror) == ["--pre", "a==1", "b==2.dev5"]


@pytest.mark.parametrize("order", [1, -1])
def test_pins_in_lock_step_move_together(mirror, upstream, order):
    lock_step(upstream, *map(str, range(1, 30)))
    upstream.add("torch", "30")
    before = ["torch==1", "torchvision==0.1"][::order]
    mirror.pin(*before)
    alone = mirror.run("bump", INDEX, "torch").stdout
    assert pins(mirror) == before
    assert "No pin moves" in alone and "torchvision 0.1 needs torch==1" in alone

    mirror.run("bump", INDEX, "torch<20", "TorchVision")
    assert pins(mirror) == ["torch==19", "torchvision==0.19"][::order]
    assert reasons(mirror.json("bump", INDEX)) == {"torch": {"30": "conflict"}}
    assert pins(mirror) == ["torch==29", "torchvision==0.29"][::order]


def test_one_version_must_serve_every_target(mirror, upstream):
    mirror.settings["platforms"] = "linux_x86_64, linux_aarch64"
    upstream.add("x86-only", "1", tag=X86)
    upstream.add("arm-only", "1", tag=ARM)
    stock(upstream, "a", "1", "2")
    upstream.add("a", "3", ["arm-only"])
    upstream.add("a", "4", ["x86-only"])
    stock(upstream, "b", "1", "2", tag=X86)
    mirror.pin("a==1", "b==1", allow="gap")
    mirror.run("bump", INDEX)
    assert pins(mirror) == ["a==2", "b==2"]


def test_nvidia_pins_stay_within_the_cuda_under_either_name(mirror, upstream):
    cuda.stock(upstream)
    mirror.pin(
        "nvidia-cublas-cu13==13.0.0.19", "nvidia-nvjitlink==13.0.39", "nvidia-nccl-cu13==2.27.7"
    )
    found = mirror.json("bump", INDEX, "nvidia-cublas", "nvidia-nvjitlink")
    assert pins(mirror) == [
        "nvidia-cublas-cu13==13.1.1.3",
        "nvidia-nvjitlink==13.0.88",
        "nvidia-nccl-cu13==2.27.7",
    ]
    assert reasons(found)["nvidia-cublas-cu13"] == {"13.5.1.27": "accelerator"}
    mirror.pin("cuda-toolkit[cublas]==13.0.0", "nvidia-cublas==13.0.0.19")
    mirror.run("bump", INDEX)
    assert pins(mirror) == ["cuda-toolkit[cublas]==13.0.3.0", "nvidia-cublas==13.1.1.3"]

    mirror.pin("nvidia-cublas==13.0.0.19")
    upstream.fail("cuda-toolkit", status(500))
    assert "no pin of NVIDIA's is moved" in mirror.run("bump", INDEX, code=1).stderr
    assert pins(mirror) == ["nvidia-cublas==13.0.0.19"]


def test_without_a_toolkit_no_library_crosses_into_a_later_cuda(mirror, upstream):
    stock(upstream, "nvidia-cuda-nvrtc-cu12", "12.8.61", "12.8.93", "12.9.86")
    stock(upstream, "nvidia-curand-cu12", "10.3.9.55", "10.3.9.90", "10.3.10.19")
    mirror.pin("nvidia-cuda-nvrtc-cu12==12.8.61", "nvidia-curand-cu12==10.3.9.55", cuda="12.8")
    assert "upstream has no cuda-toolkit 12.8" in mirror.run("bump", INDEX).stdout
    assert pins(mirror) == ["nvidia-cuda-nvrtc-cu12==12.8.93", "nvidia-curand-cu12==10.3.9.55"]
    mirror.run("bump", INDEX, "nvidia-curand-cu12<10.3.10")
    assert pins(mirror)[1] == "nvidia-curand-cu12==10.3.9.90"


def test_labels_and_dependencies_must_suit_the_cuda(mirror, upstream):
    stock(upstream, "torch", "1+cu128", "1+cpu", "2+cu128", "2+cpu", "3+cu126", "4+cu130")
    stock(upstream, "triton", "1+git1a", "2+git0b")
    upstream.add("nvidia-nccl-cu13", "2.27.7")
    stock(upstream, "app", "1", "2")
    upstream.add("app", "3", ["nvidia-nccl-cu13"])
    for before, after in (("1", "2"), ("1+cu128", "2+cu128")):
        mirror.pin(f"torch=={before}", "triton==1+git1a", "app==1", index="cu128")
        found = mirror.json("bump", "cu128")
        assert pins(mirror, "pins/cu128.txt") == [f"torch=={after}", "triton==2+git0b", "app==2"]
        assert reasons(found)["torch"] == {"3+cu126": "accelerator", "4+cu130": "accelerator"}
        assert "wrong-accelerator" in found["left"][1]["newer"][0]["message"]


def test_a_young_dependency_holds_back_only_the_pin_that_needs_it(mirror, upstream):
    upstream.add("lib", "1")
    upstream.add("lib", "2").upload_time = YESTERDAY
    stock(upstream, "a", "1", "2", requires=["lib"])
    upstream.add("a", "3", ["lib>=2"])
    stock(upstream, "b", "1", "2", "3", requires=["lib"])
    mirror.pin("a==1", "b==1", cooldown="7d")
    assert reasons(mirror.json("bump", INDEX)) == {"a": {"3": "cooldown"}}
    assert pins(mirror) == ["a==2", "b==3"]


def test_no_move_brings_an_advisory_but_one_may_keep_it(mirror, upstream):
    stock(upstream, "a", "1", "2", "3", "5")
    upstream.add("a", "4", ["lib"])
    upstream.add("lib", "1")
    osv.publish(
        mirror,
        osv.record("PYSEC-1", "a", fixed="9"),
        osv.record("PYSEC-2", "a", "3"),
        osv.record("PYSEC-3", "lib", "1"),
        osv.record("MAL-4", "a", "5"),
    )
    mirror.pin("a==1")
    assert mirror.json("bump", INDEX, "--deny", "vulnerable")["moved"] == []
    found = mirror.json("bump", INDEX)
    assert reasons(found) == {"a": {"5": "blocked", "4": "vulnerable", "3": "vulnerable"}}
    assert pins(mirror) == ["a==2"]


def test_a_shared_file_must_suit_every_index_and_a_frozen_one_keeps_it(mirror, upstream):
    stock(upstream, "a", "1", "2", "3")
    upstream.add("a", "4", tag=X86)
    upstream.add("user", "1", ["a<3"])
    stock(upstream, "b", "1", "2")
    common = mirror.write("pins/common.txt", "a==1")
    (mirror.folder / "pins/link.txt").symlink_to("common.txt")
    mirror.pin("-r link.txt", "b==1")
    mirror.pin("-r common.txt", index="arm", platforms="linux_aarch64")
    mirror.pin("-c common.txt", "user", index="constrained")
    mirror.pin("-r common.txt", index="release", frozen="yes")
    assert reasons(mirror.json("bump", INDEX))["a"]["2"] == "frozen"
    assert reasons(mirror.json("bump", "release"))["a"]["2"] == "frozen"
    assert common.read_text() == "a==1\n" and pins(mirror)[1] == "b==2"

    del mirror.indexes["release"]
    said = mirror.run("bump", INDEX).stdout
    assert common.read_text() == "a==2\n" and (mirror.folder / "pins/link.txt").is_symlink()
    assert "shared with arm, constrained" in said
    assert "4: arm shares the pin, and there it has no wheel for linux_aarch64" in said
    assert "3: constrained shares the pin" in said


def test_a_pattern_bumps_each_index(mirror, upstream):
    stock(upstream, "a", "1", "2")
    for index in ("nightly/x", "nightly/y", "stable"):
        mirror.pin("a==1", index=index)
    changed = mirror.json("bump", "nightly/*")["pin_files"]
    assert changed == ["pins/nightly-x.txt", "pins/nightly-y.txt"]
    assert pins(mirror, "pins/stable.txt") == ["a==1"]


@pytest.mark.parametrize(
    ("before", "args", "after"),
    [
        ("a==1, a==2", [], "a==1, a==3"),
        ("a==1, a==2", ["a<2"], "a==1.5, a==2"),
        ("a==1, a[x]==1", [], "a==3, a[x]==3"),
        ("a==1, a<2", [], "a==1.5, a<2"),
        ("a==1, a", [], "a==3, a"),
        ("a>=1,==1,<3", [], "a>=1,==2,<3"),
        ("a===1", [], "a===3"),
        ("a==1.*", [], "a==1.*"),
        ("a==2", ["a<2"], "a==2"),
        ("a==1, -c limits.txt", [], "a==2, -c limits.txt"),
        ("a==1; os_name=='nt'", [], "a==1; os_name=='nt'"),
        ("a==0.9", [], "a==3"),
    ],
)
def test_other_lines_about_the_same_project(mirror, upstream, before, args, after):
    stock(upstream, "a", "1", "1.5", "2", "3", requires=["a; extra == 'x'"])
    mirror.write("pins/limits.txt", "a<3")
    mirror.pin(*before.split(", "))
    assert mirror.run("bump", INDEX, *args).stderr == ""
    assert pins(mirror) == after.split(", ")


def test_a_yanked_or_blocked_pin_is_moved_on(mirror, upstream):
    stock(upstream, "a", "1", "2")[0].yanked = "bad"
    stock(upstream, "b", "1", "2")
    upstream.add("c", "1").yanked = "bad"
    upstream.add("c", "2", ["a<1"])
    mirror.block("b==1")
    mirror.pin("a==1", "b==1", "c==1")
    mirror.run("bump", INDEX)
    assert pins(mirror) == ["a==2", "b==2", "c==1"]


def test_a_conflict_is_mended_or_else_hides_no_other(mirror, upstream):
    lock_step(upstream, "1", "2")
    mirror.pin("torch==1", "torchvision==0.2")
    mirror.run("bump", INDEX)
    assert pins(mirror) == ["torch==2", "torchvision==0.2"]

    upstream.add("old", "1", ["torch==1"])
    stock(upstream, "free", "1", "2")
    upstream.add("free", "3", ["torch<2"])
    mirror.pin("torch==2", "old==1", "free==1")
    assert reasons(mirror.json("bump", INDEX)) == {"free": {"3": "conflict"}}
    assert pins(mirror) == ["torch==2", "old==1", "free==2"]


def test_no_older_release_stands_in_when_upstream_fails(mirror, upstream):
    stock(upstream, "a", "1", "2", "3")
    stock(upstream, "b", "1", "2")
    upstream.fail("/a-3", status(404))
    mirror.pin("a==1", "b==1")
    assert "a-3" in mirror.run("bump", INDEX, code=1).stderr
    assert pins(mirror) == ["a==1", "b==2"]
    assert "could not be checked" in mirror.run("outdated").stdout
    upstream.close()
    assert "[unreachable]" in mirror.run("bump", INDEX, code=1).stderr


def test_bad_input_moves_nothing(mirror, upstream):
    stock(upstream, "numpy", "1", "2")
    mirror.pin("numpy==1", "scipy>=1")
    assert "nearest: numpy" in mirror.run("bump", INDEX, "numpy", "nunpy", code=2).stderr
    assert f"{PINS}:2: scipy>=1 is no == pin" in mirror.run("bump", INDEX, "scipy", code=2).stderr
    assert "cannot use" in mirror.run("bump", INDEX, "numpy<", code=2).stderr
    mirror.run("bump", "absent", code=2)
    mirror.pin()
    assert "[empty-pin-list]" in mirror.run("bump", INDEX).stderr
    mirror.pin("numpy==1", "what is this")
    assert f"{PINS}:2" in mirror.run("bump", INDEX, code=1).stderr
    assert pins(mirror)[0] == "numpy==1"


def test_it_says_that_it_ends_a_hold(mirror, upstream):
    stock(upstream, "a", "1", "2", "3")
    for version in "12":
        mirror.pin(f"a=={version}")
        mirror.sync()
    mirror.run("rollback", INDEX)
    assert "[held]" in mirror.run("bump", INDEX).stderr


def test_outdated_shows_dependencies(mirror, upstream, tmp_path):
    upstream.add("app", "1", ["capped<2", "free", "current"])
    for name in ("capped", "free", "current", "ours-needs"):
        upstream.add(name, "1")
    mirror.pin("app")
    mirror.sync()
    mirror.run("add", INDEX, cuda.wheel("ours", "1", ["ours-needs"]).save(tmp_path))
    for name in ("capped", "free", "ours-needs"):
        upstream.add(name, "2")
    found = mirror.json("outdated")
    assert found["outdated"] == []
    assert {
        (one["project"], one["version"], newer["version"]): newer["message"]
        for one in found["dependencies"]
        for newer in one["newer"]
    } == {
        ("capped", "1", "2"): "app 1 needs capped<2",
        ("free", "1", "2"): None,
        ("ours-needs", "1", "2"): "only added wheels need it; pin it to keep it fresh",
    }
    assert "the next sync takes it" in mirror.run("outdated").stdout


def test_outdated_shows_only_the_drift_that_the_index_has_a_part_in(mirror, upstream):
    cuda.stock(upstream)
    stock(upstream, "numpy", "1", "2")
    mirror.pin("nvidia-nccl-cu13==2.28.9", "numpy==2")
    mirror.pin("nvidia-nccl-cu12==2.27.7", index="nightly/cu128")
    mirror.pin("numpy==2", index="nightly/cpu")
    assert "nccl" in mirror.run("outdated", INDEX).stdout
    assert mirror.json("outdated", "nightly/cpu")["drift"] == []
    upstream.add("numpy", "2.0", tag="py3-none-win_amd64")
    mirror.pin("numpy==2", index="nightly/cpu", platforms="win_amd64")
    assert mirror.json("outdated", "nightly/cpu")["drift"] == []
    mirror.pin("numpy==1", index="nightly/cpu")
    (group,) = mirror.json("outdated", "nightly/cpu")["drift"]
    assert [(pin["index"], pin["version"]) for pin in group] == [(INDEX, "2"), ("nightly/cpu", "1")]
