"""The main job on NVIDIA's real wheels, served by nginx on loopback. Needs x86_64 Linux and 15 GB.

Usage: PYTHONPATH=tests build/venv/bin/python tests/long/real_wheels.py FOLDER

pip downloads about 4 GB into FOLDER/wheels, once. pinwheel itself talks only to nginx.
"""

import shutil
import subprocess
import sys
from pathlib import Path

from harness import tree
from harness.clients import pip_install, uv_install, uv_resolve
from harness.mirror import SOURCE, Mirror
from harness.nginx import free_port, nginx
from harness.wheels import normalize

# What torch 2.9.0+cu130 needs.
TORCH_2_9 = """
    nvidia-cublas==13.0.0.19 nvidia-cuda-cupti==13.0.48 nvidia-cuda-nvrtc==13.0.48
    nvidia-cuda-runtime==13.0.48 nvidia-cudnn-cu13==9.13.0.50 nvidia-cufft==12.0.0.15
    nvidia-cufile==1.15.0.42 nvidia-curand==10.4.0.35 nvidia-cusolver==12.0.3.29
    nvidia-cusparse==12.6.2.49 nvidia-cusparselt-cu13==0.8.0 nvidia-nccl-cu13==2.27.7
    nvidia-nvjitlink==13.0.39 nvidia-nvshmem-cu13==3.3.24 nvidia-nvtx==13.0.39
"""
TOOLKIT = "cuda-toolkit[nvrtc,cudart,cufft]"
TOOLKIT_NEEDS = """
    cuda-toolkit==13.0.3.0 nvidia-cuda-nvrtc==13.0.88 nvidia-cuda-runtime==13.0.96
    nvidia-cufft==12.0.0.61 nvidia-nvjitlink==13.0.88
"""
REST_OF_13_0_3 = """
    nvidia-cublas==13.1.1.3 nvidia-cuda-cupti==13.0.85 nvidia-cufile==1.15.1.6
    nvidia-cusolver==12.0.4.66 nvidia-cusparse==12.6.3.3 nvidia-nvshmem-cu13==3.4.5
    nvidia-nvtx==13.0.85
"""
LATER_CUDA = "cuda-toolkit==13.1.1 nvidia-nvjitlink==13.1.115"
NVRTC_VERSION = """
import ctypes, sys
major, minor = ctypes.c_int(), ctypes.c_int()
assert ctypes.CDLL(sys.argv[1]).nvrtcVersion(ctypes.byref(major), ctypes.byref(minor)) == 0
print(f"{major.value}.{minor.value}")
"""


def download(folder, requirements, machine):
    platforms = [f"--platform=manylinux_2_{minor}_{machine}" for minor in range(5, 29)]
    platforms.append(f"--platform=manylinux2014_{machine}")
    pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--dest", folder]
    for requirement in requirements.split():
        subprocess.run([*pip, *platforms, requirement], check=True)


def write_pages(folder):
    """The plainest index: HTML links with hashes, and no .metadata files."""
    shutil.rmtree(folder / "simple", ignore_errors=True)
    hashes = {}
    for path in sorted((folder / "wheels").glob("*.whl")):
        hashes[path.name] = tree.sha256_of(path)
        page = folder / "simple" / normalize(path.name.split("-")[0]) / "index.html"
        page.parent.mkdir(parents=True, exist_ok=True)
        with page.open("a") as out:
            out.write(f'<a href="/wheels/{path.name}#sha256={hashes[path.name]}">{path.name}</a>\n')
    return hashes


def with_suffix(pin):
    name, version = pin.split("==")
    return f"{name.removesuffix('-cu13')}-cu13=={version}"


def check_old_names(mirror, hashes, log):
    new = set(TORCH_2_9.split())
    old = set(map(with_suffix, new))
    mirror.pin(*sorted(old))
    print(mirror.sync("--strict").stdout)
    real = {name: link.sha256 for name, link in mirror.links().items() if "none-any" not in name}
    assert len(real) == len(new) and real.items() <= hashes.items()

    target = mirror.folder / "installed"
    for install in [pip_install, uv_install]:
        for wanted in [old, new]:
            assert install(mirror.url(), *wanted, target=target) == wanted | new
            (library,) = target.glob("**/libnvrtc.so.13")
            version = subprocess.check_output([sys.executable, "-c", NVRTC_VERSION, library])
            assert version == b"13.0\n"
            shutil.rmtree(target)
    print("pip and uv install by old and by new names, and nvrtcVersion gives 13.0")

    pages, seen = tree.fingerprint(mirror.root / "nightly"), log.stat().st_size
    mirror.sync()
    assert ".whl" not in log.read_text()[seen:]
    assert tree.fingerprint(mirror.root / "nightly") == pages
    print("a second sync downloads nothing and rewrites no installer page")


def check_toolkit(mirror):
    index, expected = "toolkit/cu130", set(TOOLKIT_NEEDS.split())
    mirror.pin(TOOLKIT, index=index, platforms="linux_x86_64, linux_aarch64")
    print(mirror.sync("--strict", index).stdout)
    assert mirror.releases(index) == pip_install(mirror.url(index), TOOLKIT) == expected
    assert uv_resolve(mirror.url(index), [TOOLKIT], "aarch64-manylinux_2_28", "3.12") == expected
    print(f"{TOOLKIT} installs for x86_64 and resolves for aarch64")


def check_port(mirror):
    mirror.pin((SOURCE / "config/pins/cu128.txt").read_text(), index="old/cu128")
    ported = mirror.run("port", "old/cu128", "13.0", code=1)
    print(ported.stderr)
    # These three have no CUDA 13 build of the version that the 12.8 list pins.
    pins = ported.stdout
    for missing, chosen in [("9.10.2.21", "9.13.0.50"), ("0.7.1", "0.8.0"), ("2.27.5", "2.27.7")]:
        assert f"has no version {missing}" in ported.stderr
        pins = pins.replace(f"=={missing}", f"=={chosen}")
    mirror.pin(pins, index="ported/cu130")
    print(mirror.sync("--strict", "ported/cu130").stdout)


def main():
    folder = Path(sys.argv[1]).resolve()
    download(folder / "wheels", TORCH_2_9 + TOOLKIT_NEEDS + REST_OF_13_0_3 + LATER_CUDA, "x86_64")
    download(folder / "wheels", TOOLKIT_NEEDS, "aarch64")
    hashes = write_pages(folder)
    shutil.rmtree(folder / "mirror", ignore_errors=True)
    port = free_port()
    site = f"server {{ listen 127.0.0.1:{port}; root {folder}; }}"
    with nginx(folder / "nginx", site, port) as origin:
        mirror = Mirror(folder / "mirror", f"{origin}/simple/")
        check_old_names(mirror, hashes, folder / "nginx/access.log")
        check_toolkit(mirror)
        check_port(mirror)


if __name__ == "__main__":
    main()
