"""Real installers, told of one index and nothing else."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from .wheels import normalize

UV = shutil.which("uv", path=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
PIP_INSTALL = [sys.executable, "-m", "pip", "install", "--no-cache-dir", "--no-compile"]
UV_INSTALL = [UV, "pip", "install", "--no-cache", "--no-config", "--python", sys.executable]


def client_environment():
    return {
        "PATH": os.environ["PATH"],
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        "UV_PYTHON_DOWNLOADS": "never",
    }


def run_client(command, **options):
    options = {"env": client_environment(), "capture_output": True, "text": True, **options}
    return subprocess.run([str(part) for part in command], timeout=600, **options)


def installed_in(folder):
    stems = [path.stem.split("-") for path in Path(folder).glob("*.dist-info")]
    return {f"{normalize(name)}=={version}" for name, version in stems}


def install(command, index_url, *args, target=None, check=True):
    """{"a==1.0", ...}; without `check`, None if the installer fails."""
    with tempfile.TemporaryDirectory() as scratch:
        target = target or scratch
        done = run_client([*command, "--index-url", index_url, "--target", target, *args])
        assert done.returncode == 0 or not check, done.stdout + done.stderr
        return installed_in(target) if done.returncode == 0 else None


def pip_install(index_url, *args, **options):
    return install(PIP_INSTALL, index_url, *args, **options)


def uv_install(index_url, *args, **options):
    return install(UV_INSTALL, index_url, *args, **options)


def uv_resolve(index_url, requirements, platform, python):
    """What uv would install on a foreign target; None if it finds no solution."""
    command = [UV, "pip", "compile", "-", "--no-cache", "--no-config", "--no-header"]
    command += ["--no-annotate", "--no-build", "--python", sys.executable, "--index-url", index_url]
    command += ["--python-platform", platform, "--python-version", python]
    done = run_client(command, input="\n".join(requirements))
    assert done.returncode == 0 or "No solution found" in done.stderr, done.stderr
    return set(done.stdout.split()) if done.returncode == 0 else None
