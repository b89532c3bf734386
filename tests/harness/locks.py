"""Locks of each format for test wheels, and the real tools that write them."""

import json
import sys
from pathlib import Path

from .clients import UV, client_environment, run_client

BIN = Path(sys.executable).parent
FAR = "https://files.example/packages"


def by_release(dists):
    releases = {}
    for dist in dists:
        releases.setdefault((dist.project, dist.version), []).append(dist)
    return releases.items()


def uv_package(dists, base=FAR, more=""):
    wheels = [d for d in dists if d.filename.endswith(".whl")]
    files = {
        d.filename: f'{{ url = "{base}/{d.filename}", hash = "sha256:{d.sha256}" }}' for d in dists
    }
    sdist = "".join(f"sdist = {files[d.filename]}\n" for d in dists if d not in wheels)
    return (
        f'\n[[package]]\nname = "{dists[0].project}"\nversion = "{dists[0].version}"\n'
        f'source = {{ registry = "https://index.example/simple" }}\n{sdist}'
        f"wheels = [{', '.join(files[d.filename] for d in wheels)}]\n{more}\n"
    )


def uv_project(more, head='requires-python = ">=3.10"'):
    package = '[[package]]\nname = "proj"\nversion = "1"\nsource = { editable = "." }'
    return f"version = 1\n{head}\n\n{package}\n{more}\n"


def uv_lock(dists, base=FAR):
    needs = ", ".join(f'{{ name = "{n}", version = "{v}" }}' for (n, v), _ in by_release(dists))
    packages = "".join(uv_package(files, base) for _, files in by_release(dists))
    return uv_project(f"dependencies = [{needs}]") + packages


def pylock(dists, base=FAR):
    text = 'lock-version = "1.0"\ncreated-by = "test"\n'
    for (name, version), files in by_release(dists):
        text += f'\n[[packages]]\nname = "{name}"\nversion = "{version}"\n'
        for d in files:
            text += f'[[packages.wheels]]\nurl = "{base}/{d.filename}"\n'
            text += f'hashes = {{ sha256 = "{d.sha256}" }}\n'
    return text


def listed_package(dists, more=""):
    """As Poetry and PDM write one."""
    files = ", ".join(f'{{ file = "{d.filename}", hash = "sha256:{d.sha256}" }}' for d in dists)
    head = f'\n[[package]]\nname = "{dists[0].project}"\nversion = "{dists[0].version}"\n'
    return f"{head}files = [{files}]\n{more}\n"


def poetry_lock(dists):
    packages = "".join(listed_package(f, 'groups = ["main"]') for _, f in by_release(dists))
    return packages + '[metadata]\nlock-version = "2.1"\npython-versions = "^3.10"\n'


def pdm_lock(dists):
    head = '[metadata]\nstrategy = ["inherit_metadata"]\nlock_version = "4.5.0"\n'
    return head + "".join(listed_package(files) for _, files in by_release(dists))


def pipfile_lock(dists):
    packages = {
        name: {"hashes": [f"sha256:{d.sha256}" for d in files], "version": f"=={version}"}
        for (name, version), files in by_release(dists)
    }
    return json.dumps({"_meta": {"pipfile-spec": 6}, "default": packages}, indent=4) + "\n"


WRITERS = {
    "uv.lock": uv_lock,
    "pylock.toml": pylock,
    "poetry.lock": poetry_lock,
    "pdm.lock": pdm_lock,
    "Pipfile.lock": pipfile_lock,
}


class Project:
    """A folder in which the real tools run, told of one index and nothing else."""

    def __init__(self, folder, index_url, requirements, more=""):
        self.folder, self.requirements, self.more = folder, requirements, more
        folder.mkdir(parents=True)
        self.use(index_url)

    def use(self, index_url):
        self.index_url = index_url
        python = "{}.{}".format(*sys.version_info)
        (self.folder / "pyproject.toml").write_text(
            f'{self.more}\n[project]\nname = "proj"\nversion = "1"\n'
            f'requires-python = ">={python}"\n'
            f"dependencies = {json.dumps(self.requirements)}\n"
            f'[tool.poetry]\npackage-mode = false\n[[tool.poetry.source]]\nname = "only"\n'
            f'url = "{index_url}"\npriority = "primary"\n'
            f'[tool.pdm]\ndistribution = false\n[[tool.pdm.source]]\nname = "pypi"\n'
            f'url = "{index_url}"\nverify_ssl = false\n'
        )
        (self.folder / "Pipfile").write_text(
            f'[[source]]\nname = "only"\nurl = "{index_url}"\nverify_ssl = false\n[packages]\n'
            + "".join(f'{name} = "*"\n' for name in self.requirements)
        )

    def run(self, tool, *args, check=True, **more):
        home = self.folder.parent / "home"
        env = {**client_environment(), "HOME": str(home), "LANG": "C.UTF-8", **more}
        env |= dict.fromkeys(["UV_DEFAULT_INDEX", "PIP_INDEX_URL", "PDM_PYPI_URL"], self.index_url)
        env |= {"UV_PYTHON": sys.executable, "UV_NO_CACHE": "1", "PIP_NO_CACHE_DIR": "1"}
        env |= {"PDM_CHECK_UPDATE": "false", "POETRY_KEYRING_ENABLED": "false"}
        env |= {"PIPENV_PYPI_MIRROR": self.index_url, "PIPENV_VENV_IN_PROJECT": "1"}
        env |= {"VIRTUALENV_NO_PERIODIC_UPDATE": "1", "POETRY_VIRTUALENVS_IN_PROJECT": "true"}
        if not (self.folder / ".venv").exists():
            run_client([UV, "venv", "--no-config"], cwd=self.folder, env=env, check=True)
        done = run_client([BIN / tool, *args], cwd=self.folder, env=env)
        assert done.returncode == 0 or not check, done.stdout + done.stderr
        return done

    @property
    def site_packages(self):
        return next(self.folder.glob(".venv/lib/python*/site-packages"))
