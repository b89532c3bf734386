"""A mirror as a framework's team runs it: three channels for each of six accelerators."""

from .libraries import fatbin, for_aarch64, library
from .wheels import ARM, X86, wheel

BUILDS = {
    "cu126": "sm_70 sm_75 sm_80 sm_86 sm_90",
    "cu128": "sm_70 sm_75 sm_80 sm_86 sm_90 sm_100 sm_120",
    "cu130": "sm_75 sm_80 sm_86 sm_90 sm_100 sm_120 compute_120",
    "rocm6.4": None,
    "xpu": None,
    "cpu": None,
}
# The versions of cuDNN and NCCL.
LIBRARIES = {
    "cu126": ("9.10.2.21", "2.27.5"),
    "cu128": ("9.10.2.21", "2.27.5"),
    "cu130": ("9.13.0.50", "2.27.7"),
}
MACHINES = {"x86_64": X86, "aarch64": ARM}


def library_versions(label):
    names = (f"nvidia-cudnn-{label[:4]}", f"nvidia-nccl-{label[:4]}")
    return dict(zip(names, LIBRARIES[label], strict=True)) if label in LIBRARIES else {}


def build(folder, label, version, pythons):
    """The files of torch and torchvision, whose versions end in `version`."""
    torch, vision = (f"{start}{version}+{label}" for start in ("2.", "0."))
    needs = ["filelock", "sympy", *(f"{n}=={v}" for n, v in library_versions(label).items())]
    for machine in MACHINES if label in ("cu128", "cu130", "cpu") else ["x86_64"]:
        members = {}
        if BUILDS[label]:
            code = library("libtorch_cuda.so", gpu=fatbin(BUILDS[label]))
            members["torch/libtorch_cuda.so"] = for_aarch64(code) if machine == "aarch64" else code
        for python in pythons:
            tag = f"cp{python}-cp{python}-manylinux_2_28_{machine}"
            yield wheel("torch", torch, needs, tag=tag, members=members, payload=9000).save(folder)
            yield wheel("torchvision", vision, [f"torch=={torch}"], tag=tag).save(folder)


def fill(mirror, upstream, labels=BUILDS, nights=60, pythons=(311, 312, 313)):
    """Nightlies and releases are added, and the stable channel is promoted from the test one."""
    upstream.add("filelock", "3.20.0")
    upstream.add("mpmath", "1.3.0")
    upstream.add("sympy", "1.14.0", ["mpmath", "filelock; extra == 'dev'"])
    for name, version in {pair for label in labels for pair in library_versions(label).items()}:
        for tag in MACHINES.values():
            upstream.add(name, version, tag=tag, payload=40_000)
    for channel in ("stable", "test", "nightly"):
        mirror.indexes |= {f"{channel}/{label}": {} for label in labels}
    for label in labels:
        folder = mirror.folder / "builds" / label
        mirror.run("add", f"test/{label}", *build(folder, label, "9.1", pythons))
        mirror.run("promote", f"test/{label}", f"stable/{label}")
        days = [f"10.0.dev2025{10 + night // 30}{night % 30 + 1:02}" for night in range(nights)]
        files = [file for day in days for file in build(folder, label, day, pythons)]
        mirror.run("add", f"nightly/{label}", *files)
    mirror.sync()
