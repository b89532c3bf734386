"""Which pins a conflict blames, and what a sync fetches for a wheel that only uv cannot install."""

import pytest
from harness.clients import pip_install, uv_install
from harness.mirror import INDEX
from harness.wheels import X86, wheel


def codes(result):
    return [problem["code"] for problem in result["problems"]]


def add_rivals(upstream, first, second, shared):
    for version, user in enumerate([first, second], 1):
        upstream.add(shared, str(version))
        upstream.add(user, "1", [f"{shared}=={version}"])


def test_a_denied_conflict_refuses_only_its_pins(mirror, upstream):
    add_rivals(upstream, "a", "b", "c")
    upstream.add("other", "1")
    mirror.pin("a", "other", "b")
    assert codes(mirror.json("sync", "--deny", "conflict", code=1)) == ["conflict"]
    assert mirror.releases() == {"other==1"}


def test_each_conflict_is_told_and_the_other_pins_install_together(mirror, upstream):
    add_rivals(upstream, "a", "b", "c")
    add_rivals(upstream, "d", "e", "f")
    upstream.add("capped", "1")
    upstream.add("capped", "2")
    upstream.add("old", "1", ["capped!=2"])
    mirror.pin("a", "d", "capped", "old", "b", "e")
    problems = mirror.json("sync", "--deny", "conflict", code=1)["problems"]
    causes = sorted(problem["message"].splitlines()[1] for problem in problems)
    assert causes == ["the requirements on c conflict", "the requirements on f conflict"]
    assert mirror.releases() == {"capped==1", "old==1"}
    assert codes(mirror.json("sync")) == ["conflict", "conflict"]
    assert len(mirror.releases()) == 10


def test_a_conflict_of_several_versions_refuses_them_all(mirror, upstream):
    for version in "123":
        upstream.add("torch", version)
    upstream.add("vision", "3", ["torch==3"])
    upstream.add("other", "1")
    mirror.pin("torch==1", "torch==2", "vision", "other")
    assert codes(mirror.json("sync", "--deny", "conflict", code=1)) == ["conflict"]
    assert mirror.releases() == {"other==1"}


def test_each_conflict_of_preferred_wheels_is_told(mirror, upstream):
    for first, second, shared in ["abc", "def"]:
        for version, user in enumerate([first, second], 1):
            upstream.add(shared, str(version))
            upstream.add(user, "1")
            upstream.add(user, "1", [f"{shared}=={version}"], tag=X86)
    upstream.add("other", "1")
    mirror.pin("a", "b", "d", "e", "other")
    assert codes(mirror.json("sync", "--deny", "conflict", code=1)) == ["conflict", "conflict"]
    assert mirror.releases() == {"other==1"}


@pytest.mark.parametrize("origin", ["kept", "added"])
@pytest.mark.parametrize("has_a_way", [True, False])
def test_sync_fetches_what_only_uv_lacks(origin, has_a_way, mirror, upstream, tmp_path):
    leaf = upstream.add("leaf", "1")
    upstream.add("middle", "2", ["leaf==1"])
    if has_a_way:
        upstream.add("middle", "1")
    upstream.add("other", "1")
    if origin == "kept":
        upstream.add("app", "1", ["middle"])
        mirror.pin("app")
        mirror.sync()
    mirror.pin("other")
    if origin == "added":
        mirror.run("add", INDEX, wheel("app", "1", ["middle"]).save(tmp_path))
    assert "middle==1" not in mirror.releases()

    leaf.yanked = "broken"
    problems = mirror.json("sync")["problems"]
    broken = {problem["subject"] for problem in problems if problem["code"] == "uninstallable"}
    assert broken == ({"middle"} if has_a_way else {"app", "middle"})
    assert pip_install(mirror.url(), "app")
    assert (uv_install(mirror.url(), "app", check=False) is not None) == has_a_way
    assert not mirror.json("sync")["indexes"][0]["added"]


@pytest.mark.parametrize(
    ("version", "tag"), [("2rc1", "py3-none-any"), ("1", "cp310-abi3-manylinux_2_27_x86_64")]
)
def test_a_wheel_that_installs_only_beside_another_is_found(version, tag, mirror, tmp_path):
    """Many wheels are first tried together, where `lib` gets a file that pip would not choose."""
    wheels = [wheel(f"p{number}", "1", ["base"]) for number in range(10)]
    wheels += [wheel("base", "1"), wheel("gone", "1")]
    wheels += [wheel("app", "1", ["middle"]), wheel("middle", "1", ["lib"])]
    wheels += [wheel("lib", "1", ["gone"], tag=tag), wheel("lib", version, ["base"])]
    mirror.indexes[INDEX] = {}
    mirror.run("add", INDEX, *(one.save(tmp_path) for one in wheels))
    mirror.run("yank", INDEX, "gone==1")
    problems = mirror.json("verify", code=None)["problems"]
    assert {problem["subject"] for problem in problems} == {"app", "middle", "lib"}


def test_going_back_reads_metadata_and_leaves_the_wheels(mirror, upstream):
    for version in range(1, 201):
        upstream.add("sdk", str(version), ["absent"] * (version > 1))
    mirror.pin("sdk")
    mirror.sync()
    assert mirror.releases() == {"sdk==1"}
    assert len(upstream.asked(r".*\.whl$")) < 50
