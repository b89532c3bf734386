"""Which upstream an index asks for a project, and the names that none may supply."""

import pytest
from harness.clients import pip_install, uv_install
from harness.hosts import Bucket
from harness.mirror import INDEX
from harness.upstream import Upstream, status
from harness.wheels import X86, wheel

BUILDS = {
    "cpu": [],
    "cu128": ["nvidia-nccl-cu12"],
    "cu130": ["nvidia-nccl-cu13"],
    "rocm6.4": ["pytorch-triton-rocm"],
}


@pytest.fixture
def vendor(keep):
    return keep(Upstream())


def section(name, url, projects, **keys):
    lines = [f"url = {url}", f"projects = {projects}", *(f"{k} = {v}" for k, v in keys.items())]
    return "\n".join([f"[upstream {name}]", *lines, ""])


def codes(mirror, *args, code):
    return [problem["code"] for problem in mirror.json(*args, code=code)["problems"]]


def test_pytorchs_nightlies_for_four_accelerators(mirror, upstream, keep):
    bucket = keep(Bucket())
    bucket.escapes_plus = False
    upstream.add("torch", "2.9.0")
    upstream.add("filelock", "3.0")
    for name in ("nvidia-nccl-cu12", "nvidia-nccl-cu13"):
        upstream.add(name, "2.27.7")
    bucket.upload("nightly/rocm6.4", wheel("pytorch-triton-rocm", "3.5.0"))
    for label, requires in BUILDS.items():
        for day in (1, 2):
            version = f"2.10.0.dev{day}+{label}"
            bucket.upload(f"nightly/{label}", wheel("torch", version, ["filelock", *requires]))
        url = bucket.index_url(f"nightly/{label}")
        mirror.extra += section(label, url, "torch*, pytorch-*", indexes=f"*/{label}")
        mirror.pin("torch", index=f"nightly/{label}")
    assert "warning" not in mirror.sync("--strict").stderr
    assert not upstream.asked("torch")
    for label, requires in BUILDS.items():
        for install in (pip_install, uv_install):
            installed = install(mirror.url(f"nightly/{label}"), "torch")
            assert f"torch==2.10.0.dev2+{label}" in installed
            assert {one.split("==")[0] for one in installed} == {"torch", "filelock", *requires}
    bucket.requests.clear()
    mirror.sync("--strict")
    assert {request.status for request in bucket.requests} == {304}


def test_an_upstream_for_one_index(mirror, upstream, vendor):
    ours = upstream.add("a", "1.0", summary="one")
    theirs = vendor.add("a", "1.0", summary="two")
    mirror.pin("a", index="first")
    mirror.pin("a==1.0", index="second", upstream=vendor.url.replace("//", "//ann:word@"))
    mirror.sync()
    assert mirror.links("first")[ours.filename].sha256 == ours.sha256
    assert mirror.links("second")[ours.filename].sha256 == theirs.sha256
    assert all(request.headers["Authorization"] for request in vendor.requests)
    theirs.yanked = ""
    mirror.sync()
    yanked = [
        name
        for name in mirror.indexes
        if "data-yanked" in mirror.links(name)[ours.filename].attributes
    ]
    assert yanked == ["second"]
    vendor.requests.clear()
    mirror.sync("second", "--upstream", upstream.url)
    assert vendor.requests


def test_indexes_with_one_upstream_ask_it_once(mirror, vendor):
    vendor.add("a", "1.0")
    for name in ("first", "second"):
        mirror.pin("a", index=name, upstream=vendor.url)
    mirror.sync()
    assert len(vendor.requests) == 2


def test_a_pattern_that_matches_no_index_is_reported(mirror, upstream, vendor):
    upstream.add("a", "1.0")
    mirror.extra = section("vendor", vendor.url, "a", indexes="*/cu103")
    mirror.pin("a")
    assert codes(mirror, "sync", code=0) == ["unused-upstream"]
    assert not vendor.requests


def test_merge_joins_the_owners_files(mirror, upstream, vendor):
    kept = upstream.add("a", "1.0", ["b", "c"], summary="owner")
    vendor.add("a", "1.0", summary="other")
    vendor.add("a", "1.0", ["b", "c"], tag=X86)
    upstream.add("b", "1.0")
    vendor.add("c", "1.0")
    mirror.extra = section("vendor", vendor.url, "*", merge="yes")
    mirror.pin("a", "absent")
    said = mirror.sync(code=1).stderr
    assert f"give {kept.filename} two sha256" in said
    assert f"{upstream.url} (404); absent is not on the upstream vendor ({vendor.url})" in said
    assert len(mirror.links()) == 4 and mirror.links()[kept.filename].sha256 == kept.sha256


def test_merge_fails_if_one_side_does(mirror, upstream, vendor):
    upstream.add("a", "1.0")
    vendor.fail("", status(500))
    mirror.extra = section("vendor", vendor.url, "a", merge="yes")
    mirror.pin("a")
    assert "HTTP 500" in mirror.sync(code=1).stderr
    assert mirror.releases() == set()


@pytest.fixture
def private(mirror, upstream, tmp_path):
    """corp-utils 1.0 was added, and then a namesake appeared."""
    mirror.indexes[INDEX] = {}
    mirror.run("add", INDEX, wheel("corp_utils", "1.0").save(tmp_path))
    upstream.add("corp-utils", "99.0")
    upstream.add("corp-utils", "1.0", tag=X86)
    upstream.add("app", "1.0", ["corp-utils"])
    upstream.add("greedy", "1.0")
    upstream.add("greedy", "2.0", ["corp-utils>=2"])


@pytest.mark.parametrize("pin", ["corp-utils", "Corp.Utils==1.0", "corp-utils==99.0", "greedy"])
def test_a_namesake_is_shadowed(mirror, private, pin):
    mirror.pin(pin)
    problems = mirror.json("sync", code=1)["problems"]
    assert [(one["code"], one["subject"]) for one in problems] == [("shadowed", "corp-utils")]
    assert "shadowed" in mirror.run("status", code=1).stderr
    assert list(mirror.links()) == ["corp_utils-1.0-py3-none-any.whl"]


def test_allowing_the_pin_does_not_hide_that_what_it_needs_is_shadowed(mirror, private):
    mirror.pin("greedy", allow="shadowed:greedy")
    assert codes(mirror, "sync", code=1) == ["shadowed"]


def test_an_added_wheel_cannot_pull_in_a_namesake(mirror, private, tmp_path):
    path = wheel("corp-app", "1.0", ["corp-utils>=2"]).save(tmp_path)
    assert codes(mirror, "add", INDEX, path, code=1) == ["shadowed"]
    assert mirror.releases() == {"corp-utils==1.0"}


def test_a_namesake_is_shadowed_in_every_index(mirror, private):
    mirror.pin("app", index="other")
    assert codes(mirror, "sync", "other", code=1) == ["shadowed"]
    assert mirror.releases("other") == set()


def test_a_dependency_takes_the_added_wheel_alone(mirror, private):
    mirror.pin("app")
    mirror.sync()
    assert sorted(mirror.links()) == ["app-1.0-py3-none-any.whl", "corp_utils-1.0-py3-none-any.whl"]


def test_an_added_nightly_comes_before_a_namesake(mirror, upstream, tmp_path):
    upstream.add("torch", "2.9.0")
    upstream.add("app", "1.0", ["torch"])
    mirror.pin("app")
    mirror.run("add", INDEX, wheel("torch", "2.10.0.dev1").save(tmp_path))
    mirror.sync()
    assert mirror.releases() == {"app==1.0", "torch==2.10.0.dev1"}


@pytest.mark.parametrize("how", ["allow", "section"])
def test_a_namesake_can_be_let_in(mirror, upstream, private, how):
    mirror.extra = section("all", upstream.url, "*")
    mirror.pin("corp-utils", allow="shadowed:another")
    mirror.sync(code=1)
    if how == "allow":
        mirror.pin("corp-utils", allow="shadowed:Corp_Utils")
    else:
        mirror.extra = section("corp", upstream.url, "corp-*")
    mirror.sync()
    assert "corp-utils==99.0" in mirror.releases()


def test_a_merged_section_does_not_vouch_for_the_owner(mirror, private, vendor):
    vendor.add("corp-utils", "2.0")
    mirror.extra = section("corp", vendor.url, "corp-*", merge="yes")
    mirror.pin("corp-utils")
    assert codes(mirror, "sync", code=1) == ["shadowed"]


def test_no_upstream_is_asked_for_an_own_project(mirror, upstream, private, tmp_path):
    mirror.settings["own"] = "Corp_*"
    mirror.extra = section("corp", upstream.url, "corp-*")
    upstream.add("lib", "1.0")
    mirror.run("add", INDEX, wheel("corp-utils", "1.1", ["lib"]).save(tmp_path))
    mirror.pin("corp-utils", "app", "greedy")
    mirror.sync()
    mirror.run("outdated")
    assert mirror.releases() == {
        "app==1.0",
        "corp-utils==1.0",
        "corp-utils==1.1",
        "greedy==1.0",
        "lib==1.0",
    }
    mirror.pin("corp-other")
    said = mirror.sync(code=1).stderr
    assert "`own`" in said and "pinwheel add" in said
    assert not upstream.asked("corp")


def test_an_own_pin_does_not_mean_what_upstream_once_gave(mirror, upstream):
    upstream.add("corp-utils", "99.0")
    mirror.pin("corp-utils")
    mirror.sync()
    upstream.requests.clear()
    mirror.settings["own"] = "corp-utils"
    assert "`own`" in mirror.sync(code=1).stderr
    assert not upstream.requests
