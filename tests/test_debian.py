"""debian/ agrees with the rest of the source. tests/long/debian.sh tries the package itself."""

import re

from harness.mirror import SOURCE

CONFIGURE = (SOURCE / "configure.ac").read_text()


def test_the_package_has_the_programs_version():
    version = re.search(r"AC_INIT\(\[pinwheel\], \[(.*?)\]", CONFIGURE)[1]
    assert (SOURCE / "debian/changelog").read_text().startswith(f"pinwheel ({version}) ")


def test_the_package_is_built_with_every_library():
    def libraries(text):
        return set(re.findall(r"(?:z?lib)[\w.+-]*-dev", text))

    needed = libraries(CONFIGURE)
    assert needed and needed == libraries((SOURCE / "debian/control").read_text())
    assert needed <= libraries((SOURCE / "bootstrap").read_text())
