"""The checks on loading and GPUs, on real stacks that nginx serves on loopback. Needs 45 GB.

Usage: PYTHONPATH=tests build/venv/bin/python tests/long/real_stacks.py FOLDER [STACK...]

pip downloads about 20 GB into FOLDER, once, and cuobjdump. pinwheel itself talks only to nginx.
"""

import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from harness.mirror import Mirror
from harness.nginx import free_port, nginx
from real_wheels import write_pages

PYTHON = "3.11"
# Popular projects that pack their libraries in many different ways.
OTHERS = """
    tensorflow onnxruntime-gpu xgboost-cpu lightgbm faiss-cpu pyarrow polars scipy scikit-learn
    pandas matplotlib jupyterlab pyside6 pyqt6 mpi4py h5py grpcio psycopg2-binary av openvino mkl
"""
HEALTHY = {
    "torch-cu13": ("x86_64", "torch==2.11.0"),
    "torch-cu12": ("x86_64", "torch==2.9.1 torchvision==0.24.1 torchaudio==2.9.1"),
    "vllm": ("x86_64", "vllm==0.20.2"),
    "jax": ("x86_64", "jax[cuda12]==0.10.2"),
    "cupy": ("x86_64", "cupy-cuda13x[ctk]==14.0.1"),
    "others": ("x86_64", OTHERS),
    "torch-aarch64": ("aarch64", "torch==2.11.0"),
}
OLD_RELEASES = "nvidia-nvjitlink-cu12==12.1.105 nvidia-nccl-cu13==2.27.7 nvidia-nccl-cu12==2.21.5"
LOADING_CODES = {"unloadable", "file-collision", "unsupported-gpu", "old-driver", "uninspected"}


def pip(*args):
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *args], check=True)


def download(folder, machine, *args):
    if folder.exists():
        return
    tags = [f"_2_{minor}" for minor in range(5, 36)] + ["1", "2010", "2014"]
    platforms = [f"--platform=manylinux{tag}_{machine}" for tag in tags]
    partial = folder.with_suffix(".partial")
    options = ["--only-binary=:all:", "--python-version", PYTHON, "--dest", partial]
    pip("download", *options, *platforms, *args)
    partial.rename(folder)


def serve_only(site, *folders):
    """Each stack is served alone, so that pinwheel chooses what pip chose."""
    shutil.rmtree(site / "wheels", ignore_errors=True)
    (site / "wheels").mkdir()
    for path in {path.name: path for folder in folders for path in folder.glob("*.whl")}.values():
        (site / "wheels" / path.name).hardlink_to(path)
    write_pages(site)


def pin(mirror, index, machine, requirements, **keys):
    mirror.pin(*requirements.split(), index=index, platforms=f"linux_{machine}", **keys)


def loading_problems(document):
    return [problem for problem in document["problems"] if problem["code"] in LOADING_CODES]


def check_healthy(mirror, stack):
    # onnxruntime-gpu has no code for a B200.
    gpus = "A100, H100" if stack == "others" else "A100, H100, B200"
    pin(mirror, stack, *HEALTHY[stack], gpus=gpus, driver=580)
    problems = mirror.json("sync", stack, timeout=3600)["problems"]
    assert not problems, problems
    print(mirror.run("check", stack).stdout)


def check_faults(mirror):
    cusparse = "nvidia-cusparse-cu12==12.5.8.93 nvidia-nvjitlink-cu12==12.1.105"
    pin(mirror, "old-jitlink", "x86_64", cusparse)
    pin(mirror, "two-nccl", "x86_64", "torch==2.11.0 nvidia-nccl-cu12==2.21.5")
    # torch's metadata asks for another NCCL, as it does where people force this one on it.
    pin(mirror, "old-nccl", "x86_64", "torch==2.11.0 nvidia-nccl-cu13==2.27.7", dependencies="no")
    mirror.write(
        mirror.indexes["old-nccl"]["pins"],
        *(mirror.releases("torch-cu13") - {"nvidia-nccl-cu13==2.28.9"}),
        "nvidia-nccl-cu13==2.27.7",
    )
    for index, code, *words in [
        ("old-jitlink", "unloadable", "_12_8", "cu12 12.1.105", "is in this mirror, and would do"),
        (
            "old-nccl",
            "unloadable",
            "ncclDevCommDestroy",
            "cu13 2.27.7",
            "is in this mirror, and would do",
        ),
        ("two-nccl", "file-collision", "nvidia/nccl/lib/libnccl.so.2", "cu12 2.21.5"),
    ]:
        (problem,) = loading_problems(mirror.json("sync", index, timeout=3600))
        print(problem["message"], end="\n\n")
        assert problem["code"] == code and all(word in problem["message"] for word in words)
        mirror.run("check", index, code=1)


def listed_by(cuobjdump, path):
    text = subprocess.run(
        [cuobjdump, "-lelf", "-lptx", path], capture_output=True, text=True
    ).stdout
    found = re.findall(r"\.sm_(\d+a?)f?\.(cubin|ptx)$", text, re.M)
    return {f"{'sm' if kind == 'cubin' else 'compute'}_{number}" for number, kind in found}


def check_architectures(mirror, cuobjdump):
    """Every library, also those in which pinwheel found no GPU code. cuobjdump prints no "f"."""
    rows = mirror.query(
        "SELECT DISTINCT sha256, filename, path, architectures FROM wheel_libraries"
    )
    copy, differences = mirror.folder / "library.so", []
    for sha256, filename, path, architectures in rows:
        wheel = mirror.root / "packages" / sha256[:2] / sha256 / filename
        with zipfile.ZipFile(wheel) as archive, copy.open("wb") as out:
            shutil.copyfileobj(archive.open(path), out, 1 << 20)
        ours = {name.removesuffix("f") for name in (architectures or "").split()}
        if ours != (theirs := listed_by(cuobjdump, copy)):
            differences.append((filename, path, ours - theirs, theirs - ours))
    assert not differences, differences
    print(
        f"cuobjdump agrees on {len(rows)} libraries, {sum(bool(r[3]) for r in rows)} with GPU code"
    )


def main():
    folder = Path(sys.argv[1]).resolve()
    stacks = sys.argv[2:] or list(HEALTHY)
    site = folder / "site"
    site.mkdir(parents=True, exist_ok=True)
    if not (folder / "tools").exists():
        pip("install", "--no-deps", "--target", folder / "tools", "nvidia-cuda-cuobjdump")
    shutil.rmtree(folder / "mirror", ignore_errors=True)
    port = free_port()
    server = f"server {{ listen 127.0.0.1:{port}; root {site}; }}"
    with nginx(folder / "nginx", server, port) as origin:
        mirror = Mirror(folder / "mirror", f"{origin}/simple/")
        mirror.settings["pythons"] = PYTHON
        for stack in stacks:
            download(folder / stack, HEALTHY[stack][0], *HEALTHY[stack][1].split())
            serve_only(site, folder / stack)
            check_healthy(mirror, stack)
        if {"torch-cu13", "torch-cu12"} <= set(stacks):
            download(folder / "faults", "x86_64", "--no-deps", *OLD_RELEASES.split())
            serve_only(site, folder / "torch-cu13", folder / "torch-cu12", folder / "faults")
            check_faults(mirror)
    check_architectures(mirror, next(folder.glob("tools/**/cuobjdump")))


if __name__ == "__main__":
    main()
