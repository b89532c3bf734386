"""Each index gets the build for its accelerator, and says when it holds another."""

import pytest
from harness.clients import pip_install, uv_install
from harness.hosts import Bucket
from harness.mirror import INDEX
from harness.wheels import ARM, X86, wheel

LABELS = ["cpu", "cu128", "cu130", "rocm6.4", "xpu"]


def wrong(mirror, *args, code=0):
    problems = mirror.json(*args, code=code)["problems"]
    return [p["message"] for p in problems if p["code"] == "wrong-accelerator"]


@pytest.fixture
def torch(upstream):
    for version in ["2.9.0", *(f"2.9.0+{label}" for label in LABELS)]:
        upstream.add("torch", version)


def test_each_index_gets_its_own_build(mirror, upstream, torch):
    upstream.add("vision", "1.0", ["torch"])
    expected = {label: f"+{label}" for label in LABELS} | {"cu129": "+cu128", "cu126": ""}
    for name in expected:
        mirror.pin("torch==2.9.0", "vision", index=name)
    mirror.pin("vision", index="by-key", accelerator="ROCm6.4")
    mirror.pin("vision", index="also/xpu", cuda="12.8")
    assert "warning" not in mirror.sync("--strict").stderr
    for name, label in (expected | {"by-key": "+rocm6.4", "also/xpu": "+cu128"}).items():
        assert mirror.releases(name) == {f"torch==2.9.0{label}", "vision==1.0"}
    assert pip_install(mirror.url("cu130"), "torch") == {"torch==2.9.0+cu130"}
    assert uv_install(mirror.url("cpu"), "torch==2.9.0") == {"torch==2.9.0+cpu"}


def test_a_pin_that_spells_a_label_out_gets_it(mirror, torch):
    mirror.pin("torch==2.9.0+xpu")
    assert wrong(mirror, "sync", "--strict", code=1) and mirror.releases() == set()
    assert "is for XPU, but nightly/cu130 is for CUDA 13.0" in wrong(mirror, "sync")[0]
    assert mirror.releases() == {"torch==2.9.0+xpu"}


def test_another_accelerator_fills_no_gap_and_is_no_upgrade(mirror, upstream):
    upstream.add("torch", "2.9.0+cu130", tag=X86)
    upstream.add("torch", "2.9.0+cpu", tag=ARM)
    upstream.add("torch", "2.10.0+xpu", tag=X86)
    mirror.pin("torch", platforms="linux_x86_64, linux_aarch64")
    assert [problem["code"] for problem in mirror.json("sync")["problems"]] == ["gap"]
    assert mirror.releases() == {"torch==2.9.0+cu130"}


def test_a_dependency_that_spells_a_label_out_gets_it(mirror, upstream, torch):
    upstream.add("plain", "1.0", ["torch", "late"])
    upstream.add("late", "1.0", ["torch==2.9.0+xpu"])
    mirror.pin("plain")
    assert wrong(mirror, "sync")
    assert mirror.releases() == {"plain==1.0", "late==1.0", "torch==2.9.0+xpu"}


def test_a_wrong_build_that_is_published_gives_way(mirror, torch):
    mirror.pin("torch==2.9.0", cuda="none")
    mirror.sync()
    assert mirror.releases() == {"torch==2.9.0+xpu"}
    mirror.pin("torch==2.9.0", cuda="13.0")
    assert "pinwheel remove nightly/cu130 torch==2.9.0+xpu" in wrong(mirror, "sync")[0]
    mirror.run("remove", INDEX, "torch==2.9.0+xpu")
    assert not wrong(mirror, "sync") and mirror.releases() == {"torch==2.9.0+cu130"}


@pytest.mark.parametrize("project", ["cuda-python", "cuda-bindings"])
def test_the_bindings_follow_the_cudas_major(mirror, upstream, project):
    for version in ("12.6.2", "12.9.4", "13.0.1"):
        upstream.add(project, version)
    upstream.add("flashinfer", "1.0", [f"{project}>=12.0"])
    mirror.pin("flashinfer", index="cu129")
    mirror.pin(f"{project}==12.6.2", index="old/cu126")
    mirror.sync("--strict")
    assert mirror.releases("cu129") == {"flashinfer==1.0", f"{project}==12.9.4"}
    assert [n["version"] for n in mirror.json("outdated")["outdated"][0]["newer"]] == ["12.9.4"]


def test_other_cudas_however_they_are_spelt(mirror, upstream):
    releases = {
        "cupy-cuda12x": "13.6",
        "jax-cuda12-plugin": "0.7",
        "tensorrt-cu12-libs": "10.13",
        "jaxlib": "0.4.20+cuda12.cudnn89",
        "flashinfer": "0.2+cu126torch2.7",
        "natten": "0.21+pt28.cu128",
        "later": "1.0+cu131",
    }
    for project, version in {**releases, "faiss-cpu": "1.12"}.items():
        upstream.add(project, version)
    mirror.pin(*releases, "faiss-cpu")
    assert len(wrong(mirror, "sync", "--strict", code=1)) == len(releases)
    assert mirror.releases() == {"faiss-cpu==1.12"}
    for _ in range(2):
        said = wrong(mirror, "sync")
        assert all(any(f"{p} {v} is for CUDA" in one for one in said) for p, v in releases.items())


@pytest.mark.parametrize(("label", "index"), [("cu128", "cu126"), ("cu130", "cpu"), ("cpu", "xpu")])
def test_add_and_promote_of_another_build(mirror, tmp_path, label, index):
    path = wheel("torch", f"2.9.0+{label}").save(tmp_path)
    mirror.indexes = {index: {}, label: {}, f"stable/{index}": {}}
    assert wrong(mirror, "add", index, path, "--strict", code=1)
    assert not wrong(mirror, "add", label, path, "--strict")
    assert wrong(mirror, "promote", label, f"stable/{index}", "--strict", code=1)
    assert mirror.releases(index) == mirror.releases(f"stable/{index}") == set()
    assert wrong(mirror, "add", index, path)
    assert wrong(mirror, "promote", label, f"stable/{index}")


def test_the_path_tells_apart_files_of_one_name(mirror, keep):
    bucket = keep(Bucket())
    builds = {
        label: bucket.upload(label, wheel("xformers", "0.0.32", summary=label))
        for label in ("cu126", "cu128", "rocm6.4")
    }
    mirror.settings["upstream"] = f"{bucket.origin}/whl/all.html"
    expected = {"cu126": "cu126", "cu129": "cu128", "rocm6.4": "rocm6.4"}
    for name in expected:
        mirror.pin("xformers", index=name)
    for _ in range(2):
        mirror.sync("--strict")
    for name, label in expected.items():
        assert mirror.links(name)[builds[label].filename].sha256 == builds[label].sha256
    mirror.pin("xformers")
    assert "xformers 0.0.32 is for CUDA 12" in wrong(mirror, "sync", INDEX)[0]


def test_outdated_shows_only_the_builds_that_the_index_would_take(mirror, upstream, torch):
    for version in ("2.10.0+cu130", "2.10.0+rocm6.4", "2.10.0+xpu", "2.10.0", "2.11.0+cpu"):
        upstream.add("torch", version)
    for name in ("cu130", "rocm6.4"):
        mirror.pin("torch==2.9.0", index=name)
    found = mirror.json("outdated")["outdated"]
    assert {pin["index"]: [newer["version"] for newer in pin["newer"]] for pin in found} == {
        "cu130": ["2.10.0+cu130"],
        "rocm6.4": ["2.10.0+rocm6.4"],
    }


def test_port_and_diff_know_every_spelling(mirror, upstream, keep):
    bucket = keep(Bucket())
    for major, label in ((12, "cu128"), (13, "cu130")):
        upstream.add(f"cupy-cuda{major}x", "13.6")
        upstream.add(f"jax-cuda{major}-plugin", "0.7")
        upstream.add("cuda-python", f"{major}.{label[-1]}.1")
        bucket.upload(label, wheel("natten", f"0.21+pt28.{label}"))
        url = bucket.index_url(label)
        mirror.extra += f"[upstream {label}]\nurl = {url}\nprojects = natten\nindexes = {label}\n"
    upstream.add("jax", "0.7", [f"jax-cuda{n}-plugin; extra == 'cuda{n}'" for n in (12, 13)])
    old = ["cupy-cuda12x==13.6", "jax[cuda12]", "natten==0.21+pt28.cu128", "cuda-python==12.8.1"]
    mirror.pin(*old, index="cu128")
    mirror.indexes["cu130"] = {}
    new = mirror.run("port", "cu128", "13.0").stdout.split()
    assert new == [
        "cupy-cuda13x==13.6",
        "jax[cuda13]",
        "natten==0.21+pt28.cu130",
        "cuda-python==13.0.*",
    ]
    mirror.pin(*new, index="cu130")
    mirror.sync("--strict")
    said = mirror.run("diff", "cu128", "cu130").stdout
    assert "cupy-cuda12x 13.6 → cupy-cuda13x 13.6" in said
    assert "jax-cuda12-plugin 0.7 → jax-cuda13-plugin 0.7" in said
