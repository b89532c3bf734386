"""Stand-ins for NVIDIA's wheels: real names, versions and requirements, and no libraries."""

from .wheels import ARM, WIN, X86, sdist, wheel

TOOLKITS = ["12.8.1", "13.0.0", "13.0.2", "13.0.3.0"]
# Each library's extra of cuda-toolkit, and its version in each of TOOLKITS.
LIBRARIES = {
    "cublas": ("cublas", "12.8.4.1", "13.0.0.19", "13.1.0.3", "13.1.1.3"),
    "cuda-cupti": ("cupti", "12.8.90", "13.0.48", "13.0.85", "13.0.85"),
    "cuda-nvrtc": ("nvrtc", "12.8.93", "13.0.48", "13.0.88", "13.0.88"),
    "cuda-runtime": ("cudart", "12.8.90", "13.0.48", "13.0.96", "13.0.96"),
    "cufft": ("cufft", "11.3.3.83", "12.0.0.15", "12.0.0.61", "12.0.0.61"),
    "cufile": ("cufile", "1.13.1.3", "1.15.0.42", "1.15.1.6", "1.15.1.6"),
    "curand": ("curand", "10.3.9.90", "10.4.0.35", "10.4.0.35", "10.4.0.35"),
    "cusolver": ("cusolver", "11.7.3.90", "12.0.3.29", "12.0.4.66", "12.0.4.66"),
    "cusparse": ("cusparse", "12.5.8.93", "12.6.2.49", "12.6.3.3", "12.6.3.3"),
    "nvjitlink": ("nvjitlink", "12.8.93", "13.0.39", "13.0.88", "13.0.88"),
    "nvtx": ("nvtx", "12.8.90", "13.0.39", "13.0.85", "13.0.85"),
}
# What "newest" would wrongly take for CUDA 13.0.
LATER_CUDA = {"cublas": "13.5.1.27", "nvjitlink": "13.1.115", "cuda-nvrtc": "13.1.115"}
# These keep their suffix, and cuda-toolkit does not name them.
OUTSIDE_TOOLKIT = {
    "cudnn-cu12": ["9.10.2.21"],
    "cudnn-cu13": ["9.12.0.46", "9.13.0.50"],
    "cusparselt-cu12": ["0.7.1"],
    "cusparselt-cu13": ["0.8.0"],
    "nccl-cu12": ["2.27.5", "2.27.7"],
    "nccl-cu13": ["2.27.7", "2.28.9"],
    "nvshmem-cu12": ["3.4.5"],
    "nvshmem-cu13": ["3.3.24", "3.4.5"],
}
NEEDS = {
    "cudnn": ["cublas"],
    "cufft": ["nvjitlink"],
    "cusolver": ["cublas", "nvjitlink", "cusparse"],
    "cusparse": ["nvjitlink"],
}
LINUX_ONLY = {"cufile", "nccl", "nvshmem"}


def release(name, version):
    library = name.removesuffix("-cu12").removesuffix("-cu13")
    suffix = "-cu12" if name.endswith("-cu12") else ""
    requires = [f"nvidia-{need}{suffix}" for need in NEEDS.get(library, [])]
    tags = [X86, ARM] if library in LINUX_ONLY else [X86, ARM, WIN]
    return [wheel(f"nvidia-{name}", version, requires, tag=tag, python=">=3") for tag in tags]


def toolkit(version):
    suffix = "-cu12" if version.startswith("12") else ""
    requires, dists = [], []
    for library, (extra, *versions) in LIBRARIES.items():
        named = versions[TOOLKITS.index(version)]
        is_range = (library, version) == ("nvjitlink", "13.0.3.0")
        specifier = f"<14,>={named}" if is_range else f"=={named}.*"
        system = "sys_platform == 'linux' and " if library in LINUX_ONLY else ""
        for user in [extra, *(LIBRARIES[u][0] for u in LIBRARIES if library in NEEDS.get(u, []))]:
            requires.append(f"nvidia-{library}{suffix}{specifier}; {system}extra == '{user}'")
        dists += release(library + suffix, named)
    return [*dists, wheel("cuda-toolkit", version, requires, tag="py2.py3-none-any")]


def catalogue():
    dists = [dist for version in TOOLKITS for dist in toolkit(version)]
    for name, version in LATER_CUDA.items():
        dists += release(name, version)
    for name, versions in OUTSIDE_TOOLKIT.items():
        dists += [dist for version in versions for dist in release(name, version)]
    later = [
        f"nvidia-{name}=={v}.*; extra == '{LIBRARIES[name][0]}'" for name, v in LATER_CUDA.items()
    ]
    dists.append(wheel("cuda-toolkit", "13.1.1", later, tag="py2.py3-none-any"))
    for library in LIBRARIES:
        dists += [
            wheel(f"nvidia-{library}-cu13", "0.0.0a0"),
            sdist(f"nvidia-{library}-cu13", "0.0.1"),
        ]
    return dists


def stock(upstream):
    for dist in catalogue():
        upstream.put(dist)
