"""Libraries that do not load, and files that collide."""

import pytest
from harness import locks
from harness.libraries import for_aarch64, library
from harness.mirror import INDEX
from harness.wheels import ARM, WIN, X86, wheel


@pytest.fixture(autouse=True)
def one_python(mirror):
    mirror.settings["pythons"] = "3.12"


def put(upstream, name, version="1.0", requires=(), tag=X86, **libraries):
    """Each keyword is a library's filename, with _ for the dot."""
    members = {f"{name}/{key.replace('_', '.')}": elf for key, elf in libraries.items()}
    return upstream.add(name, version, requires, tag=tag, members=members)


def problems(mirror, *args, code=0):
    return [(p["code"], p["message"]) for p in mirror.json(*args, code=code)["problems"]]


def only_message(mirror, wanted, *args, code=0):
    ((found, message),) = problems(mirror, *(args or ["sync"]), code=code)
    assert found == wanted
    return message


@pytest.fixture
def jit(upstream):
    """A user of a library whose later release alone has the symbols."""
    user = library("libcusparse.so.12", uses="link_new link_newer link_old", needs="libjit.so.12")
    put(upstream, "sparse", requires=["jit"], libcusparse_so_12=user)
    put(upstream, "jit", "12.1", libjit_so_12=library("libjit.so.12", "link_old"))
    new = library("libjit.so.12", "link_old link_new link_newer")
    put(upstream, "jit", "12.8", libjit_so_12=new)


def test_a_missing_symbol_names_both_wheels_their_pins_and_a_way_out(mirror, jit):
    mirror.pin("sparse", "jit==12.1")
    mirror.pin("sparse", index="healthy")
    assert only_message(mirror, "unloadable").splitlines() == [
        "pins/nightly-cu130.txt:1: sparse 1.0 does not load with jit 12.1",
        "libcusparse.so.12 needs link_new, link_newer, which libjit.so.12 lacks",
        "pins/nightly-cu130.txt:2 pins jit 12.1",
        "jit 12.8 is in this mirror, and would do",
    ]
    assert mirror.releases() == {"sparse==1.0", "jit==12.1"}


def test_the_problem_stays_open_until_the_pins_are_corrected(mirror, jit):
    mirror.pin("sparse", "jit==12.1")
    mirror.sync()
    for command in ("sync", "status", "verify"):
        only_message(mirror, "unloadable", command)
    only_message(mirror, "unloadable", "check", INDEX, code=1)
    mirror.pin("sparse", "jit==12.8")
    assert problems(mirror, "sync") == problems(mirror, "status") == []
    assert problems(mirror, "check", INDEX) == []
    only_message(mirror, "unloadable", "check", INDEX, "sparse", "jit==12.1", code=1)
    only_message(mirror, "unloadable", "check", f"{INDEX}@1", "sparse", code=1)


@pytest.mark.parametrize("name", locks.WRITERS)
def test_a_lock_is_an_install_set(mirror, upstream, jit, name):
    dists = [dist for dist in upstream.dists.values() if dist.version != "12.8"]
    mirror.write(name, locks.WRITERS[name](dists))
    mirror.indexes[INDEX] = {"pins": name}
    assert "sparse 1.0 does not load with jit 12.1" in only_message(mirror, "unloadable")


@pytest.mark.parametrize("exclusive", [True, False])
def test_extras_of_a_lock_that_exclude_each_other_do_not_collide(mirror, upstream, exclusive):
    extras = '[package.optional-dependencies]\na = [{ name = "a" }]\nb = [{ name = "b" }]'
    head = 'conflicts = [[{package = "proj", extra = "a"}, {package = "proj", extra = "b"}]]'
    dists = [upstream.add(name, "1", members={"nccl/version": name.encode()}) for name in "ab"]
    packages = (locks.uv_package([dist]) for dist in dists)
    mirror.write("uv.lock", locks.uv_project(extras, head * exclusive), *packages)
    mirror.indexes[INDEX] = {"pins": "uv.lock"}
    assert [code for code, _ in problems(mirror, "sync")] == ["file-collision"] * (not exclusive)


def test_lists_are_judged_apart(mirror, jit):
    mirror.write("a.txt", "sparse", "jit==12.8")
    mirror.write("b.txt", "jit==12.1")
    mirror.indexes[INDEX] = {"pins": "a.txt, b.txt"}
    assert problems(mirror, "sync") == []


def test_denying_refuses_the_new_set_and_publishes_the_other_pins(mirror, upstream, jit):
    upstream.add("bystander", "1.0")
    mirror.pin("sparse", "jit==12.1", "bystander", deny="unloadable")
    only_message(mirror, "unloadable", code=1)
    assert "bystander==1.0" in mirror.releases()
    assert "sparse==1.0" not in mirror.releases()


def test_denying_refuses_a_new_provider_that_breaks_a_published_user(mirror, jit):
    mirror.pin("sparse", "jit==12.8", deny="unloadable")
    mirror.sync()
    mirror.pin("sparse", "jit==12.1")
    only_message(mirror, "unloadable", code=1)
    assert mirror.releases() == {"sparse==1.0", "jit==12.8"}


def test_add_and_promote_are_judged(mirror, jit, tmp_path):
    mirror.pin()
    mirror.indexes = {INDEX: {}, "strict": {"deny": "unloadable"}}
    members = {"own/_C.so": library("_C.so", uses="link_new", needs="libjit.so.12")}
    own = wheel("own", "1.0", ["jit==12.1"], tag=X86, members=members).save(tmp_path)
    only_message(mirror, "unloadable", "add", "strict", own, code=1)
    assert "own 1.0 does not load with jit 12.1" in only_message(
        mirror, "unloadable", "add", INDEX, own
    )
    only_message(mirror, "unloadable", "promote", INDEX, "strict", "own", code=1)
    assert not (mirror.root / "strict/own").exists()
    only_message(mirror, "unloadable", "check", INDEX, code=1)


def test_the_config_of_init_denies_them(mirror, tmp_path):
    mirror.run("init", tmp_path / "new")
    lines = (tmp_path / "new/pinwheel.conf").read_text().splitlines()
    assert "deny = unloadable, file-collision, wrong-accelerator" in lines


def test_another_major(mirror, upstream):
    put(upstream, "app", requires=["dnn"], _C_so=library("_C.so", needs="libcudnn.so.9"))
    put(upstream, "dnn", "8.9", libcudnn_so_8=library("libcudnn.so.8"))
    put(upstream, "dnn", "9.1", libcudnn_so_9=library("libcudnn.so.9"))
    mirror.pin("app", "dnn<9")
    mirror.pin("dnn", index="other")
    message = only_message(mirror, "unloadable")
    assert "needs libcudnn.so.9, and the set has only libcudnn.so.8" in message
    assert "dnn 9.1 is in this mirror" in message


def test_the_driver_does_not_excuse_symbols_of_others(mirror, upstream):
    needs = "libcuda.so.1 libcudart.so.13 libc10.so"
    extension = library("attn.so", uses="cuInit cudaMalloc _ZN3c103newEv", needs=needs)
    put(upstream, "attn", requires=["torch"], attn_so=extension)
    put(upstream, "torch", libc10_so=library("libc10.so", "_ZN3c103oldEv"))
    mirror.pin("attn")
    message = only_message(mirror, "unloadable")
    assert "needs _ZN3c103newEv, which libc10.so lacks" in message
    assert "torch 1.0 comes with attn 1.0, which pins/nightly-cu130.txt:1 pins" in message


def test_an_mpi_from_a_wheel_is_judged(mirror, upstream):
    put(upstream, "app", requires=["mpi"], a_so=library("a.so", "", "MPI_New", "libmpi.so.12"))
    put(upstream, "mpi", libmpi_so_12=library("libmpi.so.12", "MPI_Init"))
    mirror.pin("app")
    assert "needs MPI_New, which libmpi.so.12 lacks" in only_message(mirror, "unloadable")


def test_the_right_one_of_several_providers_is_named(mirror, upstream):
    user = library("libt.so", uses="gemm commInit commDestroy", needs="libblas.so libnet.so.2")
    put(upstream, "torch", requires=["blas", "net"], libt_so=user)
    put(upstream, "blas", libblas_so=library("libblas.so", "gemm"))
    put(upstream, "net", libnet_so_2=library("libnet.so.2", "commInit"))
    mirror.pin("torch")
    assert "torch 1.0 does not load with net 1.0" in only_message(mirror, "unloadable")


def test_aarch64_is_judged_by_its_own_wheels(mirror, upstream):
    mirror.settings["platforms"] = "linux_x86_64, linux_aarch64"
    put(upstream, "app", a_so=library("a.so"))
    put(upstream, "app", tag=ARM, a_so=for_aarch64(library("a.so", uses="absent")))
    mirror.pin("app")
    message = only_message(mirror, "unloadable")
    assert "a.so needs absent, which no library of the set defines" in message
    assert "linux_aarch64" in message and "x86_64" not in message


HEALTHY = {
    "base symbols with no version": lambda: {
        "a.so": library("a.so", uses="dlsym inflate cosf _Znwm _ZNSt6vectorIiE5clearEv PyList_New")
    },
    "a weak symbol": lambda: {"a.so": library("a.so", weak="absent")},
    "a provider that is not listed": lambda: {"a.so": library("a.so", uses="helps")},
    "a library of the host": lambda: {
        "a.so": library("a.so", uses="MPI_Init", needs="libmpi.so.40"),
        "b.so": library("b.so", uses="MPI_Send", needs="a.so"),
    },
    "MPI, left to the program": lambda: {"a.so": library("a.so", uses="MPI_Init ompi_mpi_int")},
    "another major of a system library": lambda: {
        "a.so": library("a.so", needs="libssl.so.3"),
        "libssl.so.1.1": library("libssl.so.1.1"),
    },
    "a longer spelling of a version": lambda: {"a.so": library("a.so", needs="libhelp.so.1.0.0")},
    "a build for each major": lambda: {
        "cu1.so": library("cu1.so", needs="libhelp.so.1"),
        "cu2.so": library("cu2.so", needs="libhelp.so.2"),
    },
    "a build for each release": lambda: {
        "for24.so": library("for24.so", "api", "helped", "libhelp.so.1"),
        "for25.so": library("for25.so", "api", "helps", "libhelp.so.1"),
    },
    "another processor": lambda: {"a.so": for_aarch64(library("a.so", uses="absent"))},
    "a stub": lambda: {"stubs/a.so": library("a.so", uses="absent")},
    "a plug-in for a later glibc": lambda: {
        "a.so": library("a.so", glibc="2.17"),
        "xpu.so": library("xpu.so", needs="libsycl.so.8", glibc="2.34"),
    },
    "a provider that cannot be read": lambda: {
        "a.so": library("a.so", uses="hidden", needs="libcut.so"),
        "libcut.so": library("libcut.so", "hidden")[:2000],
    },
}


@pytest.mark.parametrize("case", HEALTHY)
def test_no_false_alarm(mirror, upstream, case):
    members = {f"app/{name}": elf for name, elf in HEALTHY[case]().items()}
    upstream.add("app", "1.0", ["helper"], tag=X86, members=members)
    put(upstream, "helper", libhelp_so_1=library("libhelp.so.1", "helps"))
    mirror.pin("app")
    assert problems(mirror, "sync") == problems(mirror, "check", INDEX) == []
    assert len(mirror.query("SELECT * FROM wheel_libraries")) == len(members) + 1


def test_libraries_with_like_names_are_not_builds_of_each_other(mirror, upstream):
    put(upstream, "app", a1_so=library("a1.so", "one"), a2_so=library("a2.so", "two", "absent"))
    mirror.pin("app")
    assert "a2.so needs absent" in only_message(mirror, "unloadable")


@pytest.mark.parametrize(
    ("platform", "tag", "needs", "fails_with"),
    [
        ("linux_x86_64", "manylinux_2_28_x86_64", "2.28", None),
        ("linux_x86_64", "manylinux_2_28_x86_64", "2.34", "2.28"),
        ("linux_x86_64", "manylinux_2_28_x86_64.manylinux2014_x86_64", "2.27", "2.17"),
        ("linux_x86_64", "manylinux1_x86_64", "2.14", None),
        ("linux_x86_64", "manylinux_2_17_x86_64", "2.2.5", None),
        ("linux_x86_64", "linux_x86_64", "2.38", None),
        ("manylinux_2_35_x86_64", "manylinux_2_28_x86_64", "2.34", "2.28"),
        ("manylinux_2_28_x86_64", "any", "2.34", "2.28"),
        ("manylinux_2_28_x86_64", "any", "ABI_DT_RELR", "2.28"),
    ],
)
def test_glibc(mirror, upstream, platform, tag, needs, fails_with):
    put(upstream, "app", tag=f"py3-none-{tag}", a_so=library("a.so", glibc=needs))
    mirror.pin("app", platforms=platform)
    if fails_with:
        assert f"does not load with glibc {fails_with}\n" in only_message(mirror, "unloadable")
    else:
        assert problems(mirror, "sync") == []


def test_a_low_tag_is_harmless_beside_a_wheel_with_a_high_one(mirror, upstream):
    put(upstream, "lt", tag="py3-none-manylinux2014_x86_64", a_so=library("a.so", glibc="2.27"))
    put(upstream, "torch", requires=["lt"], tag="py3-none-manylinux_2_28_x86_64")
    mirror.pin("torch")
    assert problems(mirror, "sync") == []
    assert mirror.json("check", INDEX, "--glibc", "2.28")["glibc"] == "2.28"
    found = problems(mirror, "check", INDEX, "--glibc", "2.17", code=1)
    assert [code for code, _ in found] == ["unloadable"] * 2


def test_check_lists_what_the_host_must_bring(mirror, upstream):
    needs = "libmpi.so.40 libcuda.so.1 libstdc++.so.6 libGL.so.1 b.so"
    put(upstream, "app", a_so=library("a.so", needs=needs), b_so=library("b.so"))
    mirror.pin("app")
    mirror.sync()
    assert mirror.json("check", INDEX)["host_libraries"] == ["libcuda.so.1", "libmpi.so.40"]
    assert "libcuda.so.1, libmpi.so.40" in mirror.run("check", INDEX).stdout


def collide(mirror, upstream, first, second, tag="py3-none-any", same=False):
    upstream.add("one", "1.0", tag=tag, members={first: b"one"})
    upstream.add("two", "1.0", tag=tag, members={second: b"one" if same else b"two"})
    mirror.pin("one", "two", platforms="win_amd64" if tag == WIN else "linux_x86_64")
    return problems(mirror, "sync")


@pytest.mark.parametrize(
    ("first", "second", "tag"),
    [
        ("nvidia/nccl/lib/libnccl.so.2", "nvidia/nccl/lib/libnccl.so.2", X86),
        ("cv2/core.py", "two-1.0.data/purelib/cv2/core.py", X86),
        ("one-1.0.data/scripts/tool", "two-1.0.data/scripts/tool", X86),
        ("pkg/license.py", "pkg/license.py", X86),
        ("bin/CUDNN.dll", "bin/cudnn.dll", WIN),
    ],
)
def test_collisions(mirror, upstream, first, second, tag):
    ((code, message),) = collide(mirror, upstream, first, second, tag)
    assert code == "file-collision"
    assert "one 1.0" in message and "two 1.0" in message and second.split("/")[-1] in message
    only_message(mirror, "file-collision", "check", INDEX, code=1)


@pytest.mark.parametrize(
    "path",
    ["LICENSE", "nvidia/License.txt", "README.md", "tests/__init__.py", "docs/conf.py", "setup.py"],
)
def test_strays_do_not_collide(mirror, upstream, path):
    assert collide(mirror, upstream, path, path) == []


def test_equal_bytes_and_other_cases_on_linux_do_not_collide(mirror, upstream):
    assert collide(mirror, upstream, "nvidia/__init__.py", "nvidia/__init__.py", same=True) == []
    upstream.add("three", "1.0", members={"NVIDIA/__init__.py": b"three"})
    mirror.pin("one", "three")
    assert problems(mirror, "sync") == []
