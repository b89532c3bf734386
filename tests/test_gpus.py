"""Which GPUs and drivers an index serves."""

import pytest
from harness.libraries import deflated, fatbin, for_aarch64, library
from harness.mirror import INDEX
from harness.wheels import ARM, X86, wheel


@pytest.fixture(autouse=True)
def one_python(mirror):
    mirror.settings["pythons"] = "3.12"


def members(name, architectures, needs=""):
    return {
        f"{name}/lib{name}.so": library(f"lib{name}.so", needs=needs, gpu=fatbin(architectures))
    }


def put(upstream, name, version, architectures, requires=(), needs=""):
    upstream.add(name, version, requires, tag=X86, members=members(name, architectures, needs))


def problems(mirror, *args, code=0):
    found = mirror.json(*args, code=code)["problems"]
    return [(problem["code"], problem["subject"]) for problem in found]


def supports(mirror, *gpus, index=INDEX):
    document = mirror.json("check", index, *(f"--gpu={gpu}" for gpu in gpus), code=None)
    assert [gpu["gpu"] for gpu in document["gpus"]] == list(gpus)
    return " ".join(gpu["support"] for gpu in document["gpus"])


@pytest.mark.parametrize(
    ("architectures", "gpus", "expected"),
    [
        ("sm_80", "T4 A100 A10 L40S H100", "none native native native none"),
        ("sm_86", "A100 A10 L4", "none native native"),
        ("sm_100a", "H100 B200 B300", "none native none"),
        ("sm_100f", "B200 B300 sm_120", "native native none"),
        ("sm_75 compute_80", "V100 T4 A100 sm_130", "none native jit jit"),
        ("compute_90a", "H100 B200", "jit none"),
        ("compute_100f", "B300 sm_120", "jit none"),
    ],
)
def test_what_runs_where(mirror, upstream, architectures, gpus, expected):
    put(upstream, "app", "1.0", architectures)
    mirror.pin("app")
    mirror.sync()
    assert supports(mirror, *gpus.split()) == expected
    assert mirror.query("SELECT architectures FROM wheel_libraries") == [(architectures,)]


def test_names_as_people_write_them(mirror, upstream):
    put(upstream, "app", "1.0", "sm_89 sm_90")
    mirror.pin("app", gpus="h100 RTX 4090, 'rtx-4090'\n  sm_90a", driver="580.65.06")
    assert problems(mirror, "sync") == []
    assert [gpu["gpu"] for gpu in mirror.json("check", INDEX)["gpus"]] == [
        "h100", "RTX 4090", "rtx-4090", "sm_90a",
    ]  # fmt: skip
    names = ["NVIDIA H100 80GB HBM3", "NVIDIA GeForce RTX 4070 Ti", "RTX4090", "8.9", "SM90"]
    assert supports(mirror, *names) == " ".join(["native"] * 5)
    assert supports(mirror, "NVIDIA A100-SXM4-80GB", "Tesla V100-PCIE-16GB") == "none none"


@pytest.mark.parametrize(
    ("key", "value", "said"),
    [
        ("gpus", "A100 H10O", "unknown GPU 'H10O'; the nearest is H100"),
        ("gpus", "sm_9", "unknown GPU"),
        ("gpus", "T4 " * 201, "limit"),
        ("driver", "13.0", "no driver version"),
        ("driver", "latest", "no driver version"),
    ],
)
def test_bad_values(mirror, key, value, said):
    mirror.pin()
    assert said in mirror.run("check", INDEX, f"--{key.rstrip('s')}", value, code=2).stderr
    mirror.pin(**{key: value})
    error = mirror.sync(code=2).stderr
    assert said in error and "pinwheel.conf:" in error


def test_a_bad_glibc(mirror):
    mirror.pin()
    assert "such as 2.28" in mirror.run("check", INDEX, "--glibc", "rhel8", code=2).stderr


def test_only_pinned_wheels_are_judged_and_all_are_shown(mirror, upstream):
    put(upstream, "app", "1.0", "sm_80 compute_80", ["dep"])
    put(upstream, "dep", "1.0", "sm_80")
    mirror.pin("app", gpus="A100, H100")
    assert problems(mirror, "sync") == []
    hopper = mirror.json("check", INDEX)["gpus"][1]
    assert hopper["support"] == "jit"
    assert [(p["project"], p["support"]) for p in hopper["projects"]] == [
        ("app", "jit"),
        ("dep", "none"),
    ]
    assert problems(mirror, "check", INDEX, "dep", code=1) == [("unsupported-gpu", "dep")]


def test_a_new_gpu_in_the_config_is_judged_by_an_idle_sync(mirror, upstream):
    put(upstream, "app", "1.0", "sm_80")
    mirror.pin("app")
    mirror.sync()
    mirror.pin("app", gpus="A100, H100")
    assert "app 1.0 does not run on H100 (sm_90) [unsupported-gpu]" in mirror.sync().stderr
    mirror.pin("app", gpus="A100")
    assert problems(mirror, "sync") == problems(mirror, "status") == []


def test_a_pin_of_an_old_name_counts_for_the_real_wheel(mirror, upstream):
    upstream.add("nvidia-cublas", "13.0.0.19", tag=X86, members=members("cublas", "sm_75"))
    mirror.pin("nvidia-cublas-cu13==13.0.0.19", gpus="V100")
    assert problems(mirror, "sync") == [("unsupported-gpu", "nvidia-cublas")]


def test_an_added_wheel_is_refused_if_that_is_denied(mirror, tmp_path):
    mirror.indexes[INDEX] = {"gpus": "B200", "deny": "unsupported-gpu"}
    own = wheel("own", "1.0", tag=X86, members=members("own", "sm_90")).save(tmp_path)
    assert problems(mirror, "add", INDEX, own, code=1) == [("unsupported-gpu", "own")]
    assert not (mirror.root / INDEX / "own").exists()


def test_a_wheel_is_judged_as_a_whole(mirror, upstream):
    both = members("main", "sm_75 sm_90") | members("linalg", "sm_90")
    upstream.add("torch", "1.0", tag=X86, members=both)
    mirror.pin("torch", gpus="T4")
    assert problems(mirror, "sync") == []
    (project,) = mirror.json("check", INDEX)["gpus"][0]["projects"]
    assert (project["support"], project["weaker_libraries"]) == ("native", ["liblinalg.so"])
    assert "liblinalg.so" in mirror.run("check", INDEX).stdout


def test_a_small_helper_does_not_vouch_for_a_large_library(mirror, upstream):
    large = {"torch/libmain.so": library("libmain.so", gpu=fatbin("sm_90", payload=17 << 20))}
    both = large | members("helper", "compute_52")
    upstream.put(deflated(wheel("torch", "1.0", tag=X86, members=both)))
    mirror.pin("torch")
    mirror.sync()
    assert supports(mirror, "H100", "B200") == "native none"


@pytest.mark.parametrize(
    ("largest", "expected"), [("sm_70 sm_80", "native native none"), ("sm_80", "native native jit")]
)
def test_the_largest_library_decides_unless_it_is_for_some_gpus_only(
    mirror, upstream, largest, expected
):
    """torch 1.13 has 59% of its GPU code in one library, and PTX only in another."""
    codes = {"cu": (largest, 17 << 20), "cpp": ("sm_70 sm_80 compute_86", 4 << 20)}
    libraries = {
        f"torch/lib{name}.so": library(f"lib{name}.so", gpu=fatbin(code, payload=size))
        for name, (code, size) in codes.items()
    }
    upstream.put(deflated(wheel("torch", "1.0", tag=X86, members=libraries)))
    mirror.pin("torch")
    mirror.sync()
    assert supports(mirror, "V100", "A100", "H100") == expected


def test_relocatable_code_counts_only_where_none_was_linked(mirror, upstream):
    code = fatbin("sm_80 compute_90")
    members = {
        "linked.so": library("linked.so", gpu=fatbin("sm_80"), relocatable=code),
        "unlinked.so": library("unlinked.so", relocatable=code),
    }
    upstream.add("nccl", "1.0", tag=X86, members=members)
    mirror.pin("nccl")
    mirror.sync()
    query = "SELECT architectures, all_architectures FROM wheel_libraries ORDER BY path"
    assert mirror.query(query) == [("sm_80",) * 2, ("sm_80 compute_90",) * 2]


def test_kernels_among_the_data_count_beside_a_fatbin_section(mirror, upstream):
    fft = library("libfft.so", gpu=fatbin("sm_75"), data=b"odd" + fatbin("sm_90"))
    tool = library("libtool.so", data=fatbin("sm_120"))
    upstream.add("fft", "1.0", tag=X86, members={"libfft.so": fft, "libtool.so": tool})
    mirror.pin("fft")
    mirror.sync()
    assert supports(mirror, "T4", "H100", "sm_120") == "native native none"
    assert mirror.query("SELECT architectures, all_architectures FROM wheel_libraries") == [
        ("sm_75", "sm_75 sm_90"),
        (None, None),
    ]


@pytest.mark.parametrize(
    ("name", "version", "files"),
    [
        ("app", "1.0", lambda: members("app", "sm_90", "libcudart.so.12")),
        ("app", "1.0", lambda: members("app", "sm_90", "libcudart-9335f6a2.so.12")),
        ("app", "1.0", lambda: {"a.so": library("a.so", gpu=fatbin("compute_90", ptx=8))}),
        ("app", "1.0+cu128", dict),
        ("app", "1.0+cu126torch2.7", dict),
        ("app-cu12", "1.0", dict),
        ("cupy-cuda12x", "1.0", dict),
        (
            "app",
            "1.0",
            lambda: members("a", "sm_90", "libcudart.so.13") | members("b", "", "libcudart.so.12"),
        ),
    ],
)
def test_the_cuda_major_sets_the_driver(mirror, upstream, name, version, files):
    upstream.add(name, version, tag=X86, members=files())
    mirror.pin(name, index="plain", driver="470")
    assert problems(mirror, "sync") == [("old-driver", name)]
    assert mirror.json("check", "plain", code=1)["driver"] == "525.60.13"
    for driver, code in [("525", 0), ("525.60.13", 0), ("525.60.11", 1), ("1000", 0)]:
        mirror.run("check", "plain", "--driver", driver, code=code)


def test_a_wheel_without_cuda_takes_that_of_its_dependencies(mirror, upstream):
    upstream.add("jax", "1.0", ["plugin"])
    upstream.add("six", "1.0")
    put(upstream, "plugin", "1.0", "sm_90", needs="libcudart.so.13")
    mirror.pin("jax", "six", driver="535")
    assert problems(mirror, "sync") == [("old-driver", "jax")]
    assert mirror.json("check", INDEX, "six")["driver"] is None


@pytest.mark.parametrize("keep", ["all", "1"])
def test_a_release_that_drops_a_gpu(mirror, upstream, keep):
    put(upstream, "app", "1.0", "sm_70 sm_80 sm_86 sm_90")
    mirror.pin("app", keep=keep)
    mirror.sync()
    put(upstream, "app", "1.1", "sm_70 sm_80 compute_80")
    assert problems(mirror, "sync") == []
    put(upstream, "app", "2.0", "sm_75 sm_80 compute_80")
    assert (
        "app 2.0 does not run on V100 (sm_70), Xavier (sm_72), as 1.1 did" in mirror.sync().stderr
    )
    assert problems(mirror, "status") == [("dropped-gpu", "app")]
    mirror.run("check", INDEX)
    put(upstream, "app", "2.1", "sm_75 sm_80 compute_80")
    assert problems(mirror, "sync") == problems(mirror, "status") == []


def test_denying_dropped_gpus_keeps_the_old_release(mirror, upstream):
    put(upstream, "app", "1.0", "sm_70 sm_80")
    mirror.pin("app", deny="dropped-gpu")
    mirror.sync()
    put(upstream, "app", "2.0", "sm_80")
    assert problems(mirror, "sync", code=1) == [("dropped-gpu", "app")]
    assert mirror.releases() == {"app==1.0"}


def test_each_processor_is_compared_with_itself(mirror, upstream):
    mirror.pin("app", platforms="linux_x86_64, linux_aarch64")
    for version in ("1.0", "2.0"):
        put(upstream, "app", version, "sm_75 sm_90")
        arm = {path: for_aarch64(elf) for path, elf in members("app", "sm_90").items()}
        upstream.add("app", version, tag=ARM, members=arm)
        assert problems(mirror, "sync") == []
    assert supports(mirror, "T4", "H100") == "none native"


def test_the_support_matrix(mirror, upstream):
    put(upstream, "torch", "1.0", "sm_75 sm_80 sm_90 sm_90a compute_90", ["dep"], "libcudart.so.12")
    put(upstream, "vision", "1.0", "sm_80 sm_86 sm_90 compute_90")
    put(upstream, "dep", "1.0", "sm_70")
    mirror.pin("torch", "vision", index="gpu")
    upstream.add("six", "1.0")
    mirror.pin("six", index="cpu")
    mirror.sync()
    gpu, cpu = mirror.json("status")["indexes"]
    assert gpu["architectures"] == ["sm_80", "sm_86", "sm_90", "compute_90"]
    assert (gpu["driver"], cpu["driver"], cpu["architectures"]) == ("525.60.13", None, [])
    assert "525.60.13  sm_80 sm_86 sm_90 compute_90" in mirror.run("status").stdout
    front = (mirror.root / "browse/index.html").read_text()
    assert "8.0, 8.6, 9.0, 9.0+PTX" in front and "driver 525.60.13" in front
