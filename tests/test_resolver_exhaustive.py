"""Tangled random catalogues, judged by trying every combination of versions.

PINWHEEL_SEEDS sets how many tens of catalogues are tried.
"""

import os
import random

import pytest
from harness.wheels import wheel
from packaging.requirements import Requirement

PROJECTS = [f"p{number}" for number in range(6)]
HARMLESS = ("unknown-extra", "held-back")
VERSIONS = ["1", "2", "3", "4"]


def random_requirement(rng, project):
    operator = rng.choice(["", ">=", ">=", "<=", "!=", "=="])
    return project + rng.choice(["", "", "[x]"]) + (operator and operator + rng.choice(VERSIONS))


def random_catalogue(rng):
    return {
        (project, version): [
            random_requirement(rng, other) + rng.choice(["", "", "; extra == 'x'"])
            for other in rng.sample(PROJECTS, rng.randint(0, 4))
            if other != project
        ]
        for project in PROJECTS
        for version in VERSIONS
    }


def solutions(catalogue, needs, chosen, expanded=frozenset()):
    """Every choice of versions that meets `needs`, as a set of (project, version)."""
    if not needs:
        yield set(chosen.items())
        return
    need, *rest = needs
    for version in [chosen[need.name]] if need.name in chosen else VERSIONS:
        if version not in need.specifier:
            continue
        extras = {(need.name, extra) for extra in ["", *need.extras]} - expanded
        more = [
            requirement
            for requirement in map(Requirement, catalogue[need.name, version])
            if (need.name, "x" if requirement.marker else "") in extras
        ]
        yield from solutions(
            catalogue, rest + more, {**chosen, need.name: version}, expanded | extras
        )


@pytest.mark.parametrize("batch", range(int(os.environ.get("PINWHEEL_SEEDS", 4))))
def test_a_solution_is_found_whenever_there_is_one(batch, mirror, tmp_path):
    for seed in range(10 * batch, 10 * batch + 10):
        rng = random.Random(seed)
        catalogue = random_catalogue(rng)
        for (project, version), requires in catalogue.items():
            wheel(project, version, requires).save(tmp_path / str(seed))
        pins = [random_requirement(rng, project) for project in rng.sample(PROJECTS, 3)]
        mirror.pin(*pins)

        result = mirror.json("sync", "--dry-run", "--upstream", tmp_path / str(seed), code=None)
        planned = {(file["project"], file["version"]) for file in result["indexes"][0]["added"]}
        possible = list(solutions(catalogue, [Requirement(pin) for pin in pins], {}))
        messages = [p["message"] for p in result["problems"] if p["code"] not in HARMLESS]
        assert (planned in possible and not messages) if possible else messages, seed
        for pin in pins:
            alone = list(solutions(catalogue, [Requirement(pin)], {}))
            assert any(solution <= planned for solution in alone) == bool(alone), (seed, pin)
