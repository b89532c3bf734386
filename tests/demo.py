"""The story with no network, on stand-in wheels: a rename, a set that would not load, an install.

Usage: demo.py PINWHEEL FOLDER
"""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from harness import cuda
from harness.clients import pip_install
from harness.libraries import fatbin, for_aarch64, for_x86_64, library
from harness.wheels import ARM, X86, wheel

CUSPARSE, OLD_JITLINK = "nvidia-cusparse-cu12==12.5.8.93", "nvidia-nvjitlink-cu12==12.1.105"


def stock(folder):
    """The libraries need and define one of the symbols that the real ones do."""
    for dist in cuda.catalogue():
        dist.save(folder)
    jitlink, symbol = "libnvJitLink.so.12", "__nvJitLinkCreate_12_8"
    code = fatbin("sm_70 sm_75 sm_80 sm_86 sm_90 sm_100 sm_120")
    for pin, requires, soname, parts in [
        (CUSPARSE, ["nvidia-nvjitlink-cu12"], "libcusparse.so.12", ("", symbol, jitlink)),
        ("nvidia-nvjitlink-cu12==12.8.93", [], jitlink, (symbol,)),
        (OLD_JITLINK, [], jitlink, ("__nvJitLinkCreate_12_1",)),
    ]:
        elf = library(soname, *parts, gpu=code if requires else b"")
        for tag, content in [(X86, for_x86_64(elf)), (ARM, for_aarch64(elf))]:
            members = {f"nvidia/lib/{soname}": content}
            wheel(*pin.split("=="), requires, tag=tag, members=members).save(folder)


def append(path, text):
    with path.open("a") as file:
        file.write(f"{text}\n")


def main():
    program, folder = Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve()

    def pinwheel(*args, code=0):
        print(f"$ pinwheel {shlex.join(args)}", flush=True)
        done = subprocess.run([program, *args], cwd=folder, stderr=subprocess.STDOUT)
        if done.returncode != code:
            sys.exit(f"pinwheel exited with {done.returncode}, and not with {code}")

    shutil.rmtree(folder, ignore_errors=True)
    stock(folder / "upstream")
    subprocess.run([program, "init", folder], check=True, capture_output=True)
    config = folder / "pinwheel.conf"
    config.write_text(config.read_text().replace("[mirror]\n", "[mirror]\nupstream = upstream\n"))
    append(config, "\n[index stable/cu128]\npins = pins/cu128.txt")
    append(folder / "pins/cu128.txt", CUSPARSE)
    print(f"# In {sys.argv[2]}, with tiny stand-ins for NVIDIA's wheels as the upstream.")

    print("\n# 1. One pin still has a name from before CUDA 13. pinwheel follows the rename.")
    pinwheel("sync")

    print("\n# 2. pip would install this pin, and the import would fail. pinwheel refuses it.")
    print(f"$ echo {OLD_JITLINK} >> pins/cu128.txt")
    append(folder / "pins/cu128.txt", OLD_JITLINK)
    pinwheel("sync", "stable/cu128", code=1)

    print("\n# 3. The mirror is plain files, and the old name installs from it.")
    print('$ pip install --index-url "file://$PWD/public/nightly/cu130" nvidia-cuda-nvrtc-cu13')
    index = (folder / "public/nightly/cu130").as_uri()
    installed = pip_install(index, "nvidia-cuda-nvrtc-cu13", target=folder / "installed")
    print("installed", *sorted(installed))
    print(f"\n# The pages for people: {(folder / 'public/index.html').as_uri()}")


if __name__ == "__main__":
    main()
