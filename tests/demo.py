"""The main job with no network: sync the starter pins from stand-in wheels, then install them.

Usage: demo.py PINWHEEL FOLDER
"""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from harness import cuda
from harness.clients import client_environment


def show_and_run(*command, **options):
    print(f"\n$ {shlex.join(map(str, command))}", flush=True)
    subprocess.run(command, check=True, **options)


def main():
    pinwheel, folder = sys.argv[1], Path(sys.argv[2])
    shutil.rmtree(folder, ignore_errors=True)
    for dist in cuda.catalogue():
        dist.save(folder / "upstream")
    print(f"{folder / 'upstream'} holds tiny stand-ins for NVIDIA's wheels.")

    config = ["-c", folder / "pinwheel.conf"]
    show_and_run(pinwheel, "init", folder)
    show_and_run(pinwheel, *config, "sync", "--upstream", folder / "upstream")
    show_and_run(pinwheel, *config, "status")
    index = (folder / "public/nightly/cu130").resolve().as_uri()
    show_and_run(
        *[sys.executable, "-m", "pip", "install", "--target", folder / "installed"],
        *["--index-url", index, "nvidia-cuda-runtime", "nvidia-cuda-nvrtc-cu13"],
        env={**client_environment(), "PIP_ROOT_USER_ACTION": "ignore", "PIP_NO_CACHE_DIR": "1"},
    )
    print(f"\nThe pages for people: {(folder / 'public/index.html').resolve().as_uri()}")


if __name__ == "__main__":
    main()
