"""Random catalogues, judged by pip and uv: what installs from upstream installs from the mirror.

PINWHEEL_SEEDS sets how many catalogues are tried.
"""

import contextlib
import os
import random

import pytest
from harness.clients import client_environment, pip_install, uv_install, uv_resolve
from harness.pip_worker import PipWorker
from harness.wheels import ARM, WIN, X86

SEEDS = range(int(os.environ.get("PINWHEEL_SEEDS", 4)))
SEEDS_THAT_CRASH_PIP = (190, 432)  # pip 26.3 recurses without end on these upstreams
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


NEWER_X86 = "py3-none-manylinux_2_34_x86_64"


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


@pytest.fixture(scope="module")
def pip():
    with contextlib.closing(PipWorker(client_environment())) as worker:
        yield worker


@pytest.mark.parametrize("seed", sorted({*SEEDS, *SEEDS_THAT_CRASH_PIP}))
def test_pip_installs_the_same(seed, mirror, upstream, pip):
    pins, _ = sync_at_random(seed, mirror, upstream)
    for wanted in [pins, pins[:1]]:
        install, possible = pip_install, pip.can_install(upstream.url, wanted)
        if possible is None:  # A crash of pip says nothing about the mirror, so uv judges.
            install = uv_install
            possible = install(upstream.url, *wanted, check=False) is not None
        assert (install(mirror.url(), *wanted, check=False) is not None) == possible, wanted


def awkward_requirement(rng, project, markers):
    """Often exact, since only that reaches a yanked release."""
    if rng.random() < 0.2:
        return project + rng.choice(["==", "==", ">="]) + rng.choice([*VERSIONS, "3.0rc1"])
    return random_requirement(rng, project, markers)


def stock_awkwardly(rng, upstream):
    """With yanks, pre-releases, and wheels of one release that need different things."""
    for project in PROJECTS:
        others = [other for other in PROJECTS if other != project]
        prereleases = rng.sample(["3.0rc1", "5.0rc1"], rng.choice([0, 0, 1, 2]))
        for version in rng.sample(VERSIONS, rng.randint(3, 4)) + prereleases:
            needed = rng.sample(others, rng.randint(0, 2))
            yanked = "broken" if rng.random() < 0.15 else None
            tags = rng.choice([[], [], [], [X86], [X86, ARM], [X86, NEWER_X86]])
            for tag in ["py3-none-any", *tags]:
                own = rng.sample(others, 1) if tags and rng.random() < 0.3 else []
                requires = [awkward_requirement(rng, other, MARKERS) for other in needed + own]
                upstream.add(project, version, requires, tag=tag).yanked = yanked


def sets_that_users_install(pins, problems):
    """The list, each pin, and the list with either of the two pins of its last project."""
    *others, first, second = pins
    sets = [pins, *([pin] for pin in pins)]
    if not any(problem["code"] == "conflict" for problem in problems):
        sets += [[*others, first], [*others, second]]
    return sets


@pytest.mark.parametrize("seed", SEEDS)
def test_what_installs_from_an_awkward_upstream_installs_from_the_mirror(
    seed, mirror, upstream, pip
):
    rng = random.Random(seed)
    stock_awkwardly(rng, upstream)
    projects = rng.sample(PROJECTS, 3)
    pins = [awkward_requirement(rng, project, MARKERS[:3]) for project in [*projects, projects[-1]]]
    mirror.settings["platforms"] = "linux_x86_64, linux_aarch64"
    mirror.pin(*pins)
    problems = mirror.json("sync", code=None)["problems"]
    installers = {
        "pip": pip.can_install,
        "uv": lambda url, wanted: uv_resolve(url, wanted, *TARGETS[seed % 2]) is not None,
    }
    for name, can_install in installers.items():
        for wanted in sets_that_users_install(pins, problems):
            if can_install(mirror.url(), wanted) is False:
                assert not can_install(upstream.url, wanted), (name, wanted, pins, problems)
