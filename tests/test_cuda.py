"""Renames, cuda-toolkit, and the commands that move between CUDA versions."""

import pytest
from harness import cuda
from harness.clients import pip_install, uv_install, uv_resolve
from harness.mirror import INDEX, SOURCE, Mirror
from harness.wheels import X86


@pytest.fixture(autouse=True)
def stocked(upstream):
    cuda.stock(upstream)


@pytest.mark.parametrize("install", [pip_install, uv_install])
def test_old_and_new_names_both_install(mirror, install):
    mirror.pin("nvidia-cublas-cu13==13.0.0.19", "nvidia-cudnn==9.13.0.50")
    assert "nvidia-cublas-cu13 → nvidia-cublas 13.0.0.19" in mirror.sync().stdout
    cublas = {"nvidia-cublas==13.0.0.19"}
    assert install(mirror.url(), "nvidia-cublas") == cublas
    assert install(mirror.url(), "nvidia-cublas-cu13") == cublas | {"nvidia-cublas-cu13==13.0.0.19"}
    assert "nvidia-cudnn-cu13==9.13.0.50" in install(mirror.url(), "nvidia-cudnn")
    assert mirror.query("SELECT requested, resolved, version FROM renames ORDER BY 1") == [
        ("nvidia-cublas-cu13", "nvidia-cublas", "13.0.0.19"),
        ("nvidia-cudnn", "nvidia-cudnn-cu13", "9.13.0.50"),
    ]


def test_an_alias_forwards_extras(mirror, upstream):
    upstream.add("new", "1.0", ["speed; extra == 'fast'"])
    upstream.add("speed", "1")
    mirror.extra = "[renames]\nOld = new"
    mirror.pin("old[fast]")
    mirror.sync()
    assert pip_install(mirror.url(), "old[fast]") == {"old==1.0", "new==1.0", "speed==1"}


def test_an_alias_is_the_same_for_other_targets_and_mirrors(mirror, upstream, tmp_path):
    other = Mirror(tmp_path / "other", upstream.url)
    other.settings["platforms"] = "win_amd64"
    hashes = set()
    for one in [mirror, other]:
        one.pin("nvidia-cublas-cu13==13.0.0.19")
        one.sync()
        hashes.add(one.links()["nvidia_cublas_cu13-13.0.0.19-py3-none-any.whl"].sha256)
    assert len(hashes) == 1


def test_hashes_on_an_old_name_are_the_real_files(mirror, upstream):
    real = upstream.dists[f"nvidia_cublas-13.0.0.19-{X86}.whl"]
    mirror.pin(f"nvidia-cublas-cu13==13.0.0.19 --hash=sha256:{'0' * 64}")
    assert "sha256" in mirror.sync(code=1).stderr
    mirror.pin(f"nvidia-cublas-cu13==13.0.0.19 --hash=sha256:{real.sha256}")
    mirror.sync()
    assert real.filename in mirror.links()


def test_a_wheel_that_needs_a_retired_name_installs(mirror, upstream):
    upstream.add("tensorrt-libs", "10.13", ["nvidia-cuda-runtime-cu13"])
    mirror.pin("tensorrt-libs")
    mirror.sync()
    assert pip_install(upstream.url, "tensorrt-libs", check=False) is None
    assert "nvidia-cuda-runtime==13.0.96" in pip_install(mirror.url(), "tensorrt-libs")


def test_one_toolkit_line_gives_a_complete_index(mirror, upstream):
    mirror.pin("cuda-toolkit[cufft,cudart]==13.0.3", platforms="linux_x86_64, linux_aarch64")
    assert mirror.sync("--strict").stderr.count("warning") == 0
    expected = {
        "cuda-toolkit==13.0.3.0",
        "nvidia-cuda-runtime==13.0.96",
        "nvidia-cufft==12.0.0.61",
        "nvidia-nvjitlink==13.0.88",
    }
    wanted = ["cuda-toolkit[cufft,cudart]"]
    assert mirror.releases() == pip_install(mirror.url(), *wanted) == expected
    assert uv_resolve(mirror.url(), wanted, "aarch64-manylinux_2_28", "3.12") == expected
    assert not upstream.asked(r"13\.1\.115")


@pytest.mark.parametrize("name", ["cu128", "cu130"])
def test_the_shipped_lists_need_nothing_more(mirror, name):
    lines = (SOURCE / f"config/pins/{name}.txt").read_text().splitlines()
    mirror.pin(*lines, index=name, platforms="linux_x86_64, linux_aarch64, win_amd64")
    mirror.sync("--strict")
    assert mirror.releases(name) == {line.split(";")[0] for line in lines if line[0] != "#"}


def test_why_draws_the_chains(mirror):
    mirror.pin("nvidia-cusolver==12.0.4.66", "# a comment", "nvidia-nvjitlink==13.0.88")
    mirror.sync()
    assert mirror.run("why", INDEX, "NVIDIA_nvjitlink").stdout == (
        "nvidia-nvjitlink 13.0.88\n"
        "├─ nvidia-cusolver 12.0.4.66 needs nvidia-nvjitlink\n"
        "│  └─ pins/nightly-cu130.txt:1: nvidia-cusolver==12.0.4.66\n"
        "├─ nvidia-cusparse 12.6.3.3 needs nvidia-nvjitlink\n"
        "│  └─ nvidia-cusolver 12.0.4.66 needs nvidia-cusparse (see above)\n"
        "└─ pins/nightly-cu130.txt:3: nvidia-nvjitlink==13.0.88\n"
    )
    mirror.pin("nvidia-nvjitlink==13.0.88")
    assert "no pin needs it; it came with `sync` in snapshot 1" in (
        mirror.run("why", INDEX, "nvidia-cublas").stdout
    )
    assert "nearest: nvidia-cublas" in mirror.run("why", INDEX, "nvidia-cublass", code=2).stderr


def test_port_keeps_markers_and_comments_and_its_list_syncs(mirror):
    old = [
        "# The maths",
        "nvidia-cublas-cu12==12.8.4.1; platform_system == 'Linux'  # large",
        "",
        "cuda-toolkit[cudart]==12.8.1 | nvidia-nvjitlink-cu12>=12.8 | nvidia-nvtx-cu12",
        "nvidia-nccl-cu12==2.27.7",
    ]
    mirror.pin(*old, index="cu128", platforms="linux_x86_64, win_amd64")
    done = mirror.run("port", "cu128", "13.0")
    assert done.stdout.splitlines() == [
        "# The maths",
        "nvidia-cublas==13.1.1.3; platform_system == 'Linux'  # large",
        "",
        "cuda-toolkit[cudart]==13.0.3.0",
        "nvidia-nvjitlink==13.0.88",
        "nvidia-nvtx",
        "nvidia-nccl-cu13==2.27.7",
    ]
    rows = [line.split() for line in done.stderr.splitlines()]
    assert ["nvidia-cublas==13.1.1.3", "ready", "excluded"] in rows
    assert ["nvidia-nccl-cu13==2.27.7", "ready", "missing"] in rows
    assert not mirror.root.exists()

    mirror.pin(*done.stdout.splitlines())
    mirror.sync("--strict", INDEX)
    back = mirror.run("port", INDEX, "12.8", "--quiet").stdout
    assert "nvidia-cublas-cu12==12.8.4.1;" in back and "nvidia-nccl-cu12==2.27.7" in back


def test_port_says_what_is_missing(mirror):
    mirror.pin("nvidia-cudnn-cu12==9.10.2.21", index="cu128")
    done = mirror.run("port", "cu128", "cu130", code=1)
    assert done.stdout == "nvidia-cudnn-cu13==9.10.2.21\n"
    assert "nearest: 9.12.0.46, 9.13.0.50" in done.stderr and "not ready" in done.stderr
    assert "such as 13.0" in mirror.run("port", "cu128", "thirteen", code=2).stderr


def test_outdated_stays_within_the_cuda_and_shows_drift(mirror, upstream):
    upstream.add("nvidia-nccl-cu13", "2.29.0", tag=X86)
    mirror.settings["platforms"] = "linux_x86_64, linux_aarch64"
    mirror.pin(
        "nvidia-cublas-cu13==13.0.0.19",
        "nvidia-nccl-cu13==2.27.7",
        "cuda-toolkit==13.0.3",
        "nvidia-nvjitlink==13.0.88",
    )
    mirror.pin("nvidia-cublas-cu12==12.8.4.1", "nvidia-nccl-cu12==2.27.5", index="nightly/cu128")
    mirror.pin("nvidia-nccl-cu12==2.27.7", index="stable/cu128")

    found = mirror.json("outdated", INDEX)
    newer = {
        pin["project"]: [(n["version"], {t["platform"] for t in n["lacks"]}) for n in pin["newer"]]
        for pin in found["outdated"]
    }
    assert newer == {
        "nvidia-cublas": [("13.1.1.3", set()), ("13.1.0.3", set())],
        "nvidia-nccl-cu13": [("2.29.0", {"linux_aarch64"}), ("2.28.9", set())],
    }
    assert [[(pin["index"], pin["version"]) for pin in group] for group in found["drift"]] == [
        [(INDEX, "2.27.7"), ("nightly/cu128", "2.27.5")]
    ]
    assert "linux_aarch64" in mirror.run("outdated").stdout


@pytest.mark.parametrize("install", [pip_install, uv_install])
def test_the_list_with_hashes_installs(mirror, upstream, install):
    upstream.add("tool", "1", ["nvidia-nvtx"])
    upstream.add("tool", "2", python=">=3.14")
    mirror.settings["platforms"] = "linux_x86_64, win_amd64"
    mirror.pin("nvidia-cublas==13.1.1.3", "nvidia-cudnn==9.13.0.50")
    mirror.sync()
    mirror.pin("nvidia-cublas-cu13==13.0.0.19", "nvidia-cudnn==9.12.0.46", "nvidia-cufile", "tool")
    mirror.sync()
    listed = mirror.run("list", INDEX, "--format", "requirements", "--quiet").stdout
    installed = install(mirror.url(), "--require-hashes", "-r", mirror.write("hashed.txt", listed))
    assert {"nvidia-cublas==13.0.0.19", "nvidia-cudnn-cu13==9.12.0.46"} < installed

    mirror.pin(listed, index="copy/cu130")
    mirror.sync("copy/cu130")
    assert installed < mirror.releases("copy/cu130")
