"""Random catalogues, judged by pip and uv: what installs from upstream installs from the mirror.

PINWHEEL_SEEDS sets how many catalogues are tried.
"""

import os
import random

import pytest
from harness.clients import pip_install, uv_resolve
from harness.wheels import ARM, WIN, X86

SEEDS = range(int(os.environ.get("PINWHEEL_SEEDS", 4)))
PROJECTS = [f"p{number}" for number in range(7)]
VERSIONS = ["1.0", "2.0", "3.0", "4.0"]
TARGETS = [
    ("x86_64-manylinux_2_28", "3.10"),
    ("aarch64-manylinux_2_28", "3.13"),
    ("x86_64-pc-windows-msvc", "3.13"),
]
MARKERS = [
    "sys_platform == 'win32'",
    "platform_machine == 'aarch64'",
    "python_version < '3.12'",
    "extra == 'x'",
    "extra == 'x' and os_name == 'posix'",
]


def random_requirement(rng, project, markers):
    extra = "[x]" if rng.random() < 0.2 else ""
    operator = rng.choice(["", "", "", ">=", ">=", "<", "!=", "=="])
    specifier = operator + rng.choice(VERSIONS) if operator else ""
    marker = f"; {rng.choice(markers)}" if rng.random() < 0.3 else ""
    return project + extra + specifier + marker


def stock_at_random(rng, upstream):
    for project in PROJECTS:
        others = [other for other in PROJECTS if other != project]
        for version in rng.sample(VERSIONS, rng.randint(2, 4)):
            needed = rng.sample(others, rng.randint(0, 3))
            requires = [random_requirement(rng, other, MARKERS) for other in needed]
            python = rng.choice([None, None, None, ">=3.12"])
            tags = ["py3-none-any"] if rng.random() < 0.7 else rng.sample([X86, ARM, WIN], 2)
            for tag in tags:
                upstream.add(project, version, requires, tag=tag, python=python)


def sync_at_random(seed, mirror, upstream):
    rng = random.Random(seed)
    stock_at_random(rng, upstream)
    pins = [random_requirement(rng, project, MARKERS[:3]) for project in rng.sample(PROJECTS, 3)]
    mirror.settings["platforms"] = "linux_x86_64, linux_aarch64, win_amd64"
    mirror.pin(*pins)
    problems = mirror.json("sync", code=None)["problems"]
    mirror.assert_whole()
    return pins, problems


@pytest.mark.parametrize("seed", SEEDS)
def test_uv_resolves_the_same_on_foreign_targets(seed, mirror, upstream):
    pins, problems = sync_at_random(seed, mirror, upstream)
    everything_resolves = True
    for target in TARGETS:
        for wanted in [pins, *([pin] for pin in pins)]:
            possible = uv_resolve(upstream.url, wanted, *target) is not None
            assert (uv_resolve(mirror.url(), wanted, *target) is not None) == possible, wanted
            everything_resolves &= possible
    assert everything_resolves or problems, "what cannot be had must be reported"


@pytest.mark.parametrize("seed", SEEDS)
def test_pip_installs_the_same(seed, mirror, upstream):
    pins, _ = sync_at_random(seed, mirror, upstream)
    for wanted in [pins, pins[:1]]:
        possible = pip_install(upstream.url, *wanted, check=False) is not None
        assert (pip_install(mirror.url(), *wanted, check=False) is not None) == possible, wanted
