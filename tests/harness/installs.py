"""Whether a published wheel can be installed at all, by trying every choice of versions."""

import re

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from .invariants import TARGET, release_of


def dependencies(view, filename, python):
    texts = re.findall(r"Requires-Dist: (.*)", view.metadata[filename].decode())
    environment = {**TARGET, "python_version": python, "extra": ""}
    found = map(Requirement, texts)
    return [r for r in found if not r.marker or r.marker.evaluate(environment)]


def offered(view, project):
    """Installers try one wheel of a release: that for the platform, if there is one."""
    names = [n for n, _, yanked in view.rows if not yanked and release_of(n)[0] == project]
    return {release_of(n)[1]: n for n in sorted(names, key=lambda n: "linux" in n)}


def can_install(view, filename, python):
    """With no yanked wheel, as uv has it, and with any pre-release."""

    def extend(chosen, wanted):
        if not wanted:
            return True
        first, *rest = wanted
        project = canonicalize_name(first.name)
        if project in chosen:
            return first.specifier.contains(chosen[project], True) and extend(chosen, rest)
        return any(
            extend({**chosen, project: version}, rest + dependencies(view, name, python))
            for version, name in offered(view, project).items()
            if first.specifier.contains(version, True)
        )

    return extend(dict([release_of(filename)]), dependencies(view, filename, python))
