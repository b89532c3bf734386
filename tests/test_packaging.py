"""Seeded comparisons of our parsers with Python's `packaging`."""

import random

import packaging
import pytest
from packaging import tags
from packaging.markers import Marker, UndefinedComparison, UndefinedEnvironmentName
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name, parse_wheel_filename
from packaging.version import Version
from probe import ask, ask_all

CASES = 4000
OPERATORS = ["==", "!=", "<", "<=", ">", ">=", "~=", "==="]
REFUSED = "refused"
ENVIRONMENT = {
    "implementation_name": "cpython",
    "implementation_version": "3.10.4",
    "os_name": "posix",
    "platform_machine": "aarch64",
    "platform_python_implementation": "CPython",
    "platform_release": "6.8.0",
    "platform_system": "Linux",
    "platform_version": "",
    "python_full_version": "3.10.4",
    "python_version": "3.10",
    "sys_platform": "linux",
    "extra": "opt-einsum",
}

recent_packaging = pytest.mark.skipif(
    Version(packaging.__version__) < Version("26.3"),
    reason="older releases of packaging judge corner cases differently",
)


@pytest.fixture
def rng():
    return random.Random(440)


def maybe(rng, text, chance=0.3):
    return text if rng.random() < chance else ""


def damaged(rng, text, letters):
    """One time in three, with a character added, lost or replaced."""
    if rng.random() > 1 / 3:
        return text
    at = rng.randrange(len(text) + 1)
    return text[:at] + maybe(rng, rng.choice(letters), 0.7) + text[at + rng.randrange(2) :]


def close_version(rng):
    """From so few that two often differ in just one segment."""
    return (
        maybe(rng, "1!", 0.03)
        + rng.choice(["1", "1.0", "1.0.0", "1.0.1", "1.1", "2.0"])
        + maybe(rng, rng.choice(["a1", "a2", "rc1"]))
        + maybe(rng, rng.choice([".post0", ".post1"]))
        + maybe(rng, rng.choice([".dev0", ".dev1"]))
        + maybe(rng, rng.choice(["+cu130", "+cu13", "+9", "+10", "+cu130.1"]), 0.2)
    )


def odd_version(rng):
    def number():
        return rng.choice(["0", "1", "007", "10", str(2**64), "9" * 249, "1" + "0" * 250])

    def labelled(*labels):
        before, after = (rng.choice(["", ".", "-", "_"]) for _ in range(2))
        return maybe(rng, before + rng.choice(labels) + after + maybe(rng, number(), 0.8))

    return (
        maybe(rng, rng.choice("vV "), 0.1)
        + maybe(rng, number() + "!", 0.1)
        + ".".join(number() for _ in range(rng.randint(1, 3)))
        + labelled("a", "Alpha", "b", "beta", "c", "RC", "pre", "preview")
        + labelled("post", "rev", "r", "")
        + labelled("dev", "DEV")
        + maybe(rng, "+" + rng.choice("._-").join(rng.sample(["CU1", "1a", number()], 2)))
    )


def specifier(rng):
    def clause():
        version = close_version(rng) + maybe(rng, ".*", 0.1)
        return rng.choice(OPERATORS) + maybe(rng, " ") + version

    return rng.choice([",", " , "]).join(clause() for _ in range(rng.choice([1, 1, 1, 2])))


def comparison(rng):
    variable = rng.choice([*ENVIRONMENT, "os.name", "python_implementation"])
    values = ["3.9", "3.10.*", "3", "6.8", "lin", "Opt_Einsum", "x86_64 aarch64"]
    value = rng.choice([ENVIRONMENT.get(variable, "posix"), rng.choice(values)])
    sides = [variable, rng.choice(['"{}"', "'{}'"]).format(value)]
    operator = rng.choice([*OPERATORS, "==", "!=", " in ", " not in "])
    return maybe(rng, " ", 0.5).join([sides.pop(rng.random() < 0.2), operator, sides.pop()])


def marker(rng, depth=2):
    if depth == 0 or rng.random() < 0.4:
        return comparison(rng)
    text = marker(rng, depth - 1)
    for _ in range(rng.randrange(3)):
        text += rng.choice([" and ", " or "]) + marker(rng, depth - 1)
    return rng.choice(["({})", "(({}))", "{}"]).format(text)


def requirement(rng):
    versions = rng.choice(["", "{}", "{}", " ({})", " @ https://files.example/a.whl "])
    return (
        rng.choice(["a", "A.b-C", "nvidia-cublas-cu13", "9x"])
        + maybe(rng, rng.choice(["[]", "[x]", " [ Y.z , x,x ]"]))
        + versions.format(specifier(rng).replace("===", "=="))
        + maybe(rng, "; " + marker(rng, 1))
    )


def wheel_name(rng):
    parts = [
        rng.choice(["a", "A.b_C", "nvidia_cublas"]),
        close_version(rng),
        maybe(rng, rng.choice(["1", "07b", "x"])),
        rng.choice(["py3", "py2.py3", "CP312"]),
        rng.choice(["none", "abi3.cp312"]),
        rng.choice(["any", "manylinux2014_x86_64.manylinux_2_17_x86_64"]),
    ]
    return "-".join(filter(None, parts)) + ".whl"


def assert_agree(kind, cases, reference, tidy=lambda answer: answer):
    """Returns the answers. `reference` raises ValueError for what it refuses."""
    answers = ask_all([kind, *case] for case in cases)
    answers = [REFUSED if isinstance(answer, dict) else tidy(answer) for answer in answers]
    for case, answer in zip(cases, answers, strict=True):
        try:
            expected = reference(*case)
        except ValueError:
            expected = REFUSED
        assert answer == expected, case
    assert answers.count(REFUSED) < len(cases) * 0.7
    return answers


def test_versions_parse(rng):
    def reference(text):
        version = Version(text)
        return [str(version), version.is_prerelease, version.local]

    cases = [[damaged(rng, odd_version(rng), ".-_+!a1 *")] for _ in range(CASES)]
    assert REFUSED in assert_agree("version", cases, reference)


@pytest.mark.parametrize("make", [close_version, odd_version])
def test_versions_compare(rng, make):
    def reference(a, b):
        return (Version(a) > Version(b)) - (Version(a) < Version(b))

    assert_agree("compare", [[make(rng), make(rng)] for _ in range(CASES)], reference)


@recent_packaging
def test_specifiers(rng):
    def reference(text, version):
        parsed = SpecifierSet(text)
        return [parsed.contains(Version(version), prereleases=True), bool(parsed.prereleases)]

    cases = [
        [damaged(rng, specifier(rng), "=<,. *1"), close_version(rng)] for _ in range(3 * CASES)
    ]
    assert_agree("specifier", cases, reference)


@recent_packaging
def test_markers(rng):
    def reference(text, environment):
        parsed = Marker(text)
        try:
            return [str(parsed), parsed.evaluate(environment)]
        except (UndefinedComparison, UndefinedEnvironmentName):
            return [str(parsed), None]

    cases = [[damaged(rng, marker(rng), "()'\" =a"), ENVIRONMENT] for _ in range(CASES)]
    answers = assert_agree("marker", cases, reference)
    assert {answer[1] for answer in answers if answer != REFUSED} == {True, False, None}


@recent_packaging
def test_requirements(rng):
    def reference(text):
        parsed = Requirement(text)
        extras = sorted({canonicalize_name(extra) for extra in parsed.extras})
        names = [parsed.name, canonicalize_name(parsed.name), extras]
        return [*names, parsed.specifier, parsed.url, parsed.marker and str(parsed.marker)]

    cases = [[damaged(rng, requirement(rng), "[](),;@ -.")] for _ in range(CASES)]
    assert_agree("requirement", cases, reference, lambda a: [*a[:3], SpecifierSet(a[3]), *a[4:]])


@recent_packaging
def test_wheel_names(rng):
    def reference(text):
        name, version, build, wheel_tags = parse_wheel_filename(text)
        return [canonicalize_name(name, validate=True), str(version), bool(build), wheel_tags]

    cases = [[damaged(rng, wheel_name(rng), "-._1a")] for _ in range(CASES)]
    assert_agree("filename", cases, reference, lambda a: [*a[:2], bool(a[2]), tags.parse_tag(a[3])])


def glibc_tags(newest, arch):
    minors = range(5 if arch == "x86_64" else 17, newest + 1)
    aliases = {5: "manylinux1", 12: "manylinux2010", 17: "manylinux2014"}
    names = [f"manylinux_2_{m}" for m in minors] + [aliases[m] for m in minors if m in aliases]
    return [f"{name}_{arch}" for name in names]


PLATFORMS = {
    "linux_x86_64": ["linux_x86_64", *glibc_tags(45, "x86_64")],
    "linux_aarch64": ["linux_aarch64", *glibc_tags(45, "aarch64")],
    "manylinux_2_28_x86_64": glibc_tags(28, "x86_64"),
    "manylinux2014_aarch64": glibc_tags(17, "aarch64"),
    "manylinux2010_x86_64": glibc_tags(12, "x86_64"),
    "musllinux_1_1_x86_64": ["musllinux_1_0_x86_64", "musllinux_1_1_x86_64"],
    "win_amd64": ["win_amd64"],
    "win32": ["win32"],
    "macosx_14_0_arm64": list(tags.mac_platforms((14, 0), "arm64")),
    "macosx_12_3_x86_64": list(tags.mac_platforms((12, 3), "x86_64")),
    "macosx_10_13_x86_64": list(tags.mac_platforms((10, 13), "x86_64")),
}
OTHER_PLATFORMS = ["any", "manylinux1_aarch64", "musllinux_1_2_x86_64", "win_arm64"]
OTHER_PLATFORMS += ["macosx_15_0_arm64", "macosx_11_3_arm64", "macosx_10_9_arm64"]
ABIS = {"3.7": "cp37m", "3.10": "cp310", "3.13": "cp313", "3.13t": "cp313t"}


@recent_packaging
@pytest.mark.parametrize("python", ABIS)
def test_tags(rng, python):
    version = (3, int(python.removeprefix("3.").removesuffix("t")))
    supported = {
        platform: {
            *tags.cpython_tags(version, [ABIS[python]], own),
            *tags.compatible_tags(version, f"cp3{version[1]}", own),
        }
        for platform, own in PLATFORMS.items()
    }
    pythons = [
        "py2",
        "py3",
        "py30",
        "py310",
        "py314",
        "cp3",
        "cp31",
        "cp37",
        "cp310",
        "cp313",
        "pp3",
    ]
    abis = ["none", "abi3", "abi3t", "cp37", *ABIS.values()]

    def compound():
        platforms = rng.choice([*PLATFORMS.values(), OTHER_PLATFORMS]) + OTHER_PLATFORMS[:1]
        return "-".join(".".join(rng.choices(s, k=2)) for s in (pythons, abis, platforms))

    def reference(platform, _, text):
        return not supported[platform].isdisjoint(tags.parse_tag(text))

    cases = [[rng.choice(list(PLATFORMS)), python, compound()] for _ in range(CASES)]
    for own in [*PLATFORMS.values(), OTHER_PLATFORMS]:
        cases += [[platform, python, f"py3-none-{tag}"] for tag in own for platform in PLATFORMS]
    assert set(assert_agree("tags", cases, reference)) == {True, False}


@pytest.mark.parametrize(
    "platform, python, taken, left",
    [
        ("win32", "3.13", ["cp38-abi3-win32", "cp313-cp313-win32"], ["cp313-cp313t-win32"]),
        ("win32", "3.13t", ["cp313-cp313t-win32"], ["cp38-abi3-win32", "cp313-cp313-win32"]),
        (
            "manylinux_2_28_x86_64",
            "3.12",
            ["py3-none-manylinux2014_x86_64"],
            [f"py3-none-{p}_x86_64" for p in ("manylinux_2_34", "musllinux_1_2", "linux")],
        ),
    ],
)
def test_wheels_that_other_mirrors_misjudged(platform, python, taken, left):
    answers = ask_all(["tags", platform, python, text] for text in taken + left)
    assert answers == [True] * len(taken) + [False] * len(left)


@pytest.mark.parametrize(
    "platform, values",
    [
        ("manylinux2014_aarch64", ["posix", "linux", "Linux", "aarch64", "6.8.0"]),
        ("win_amd64", ["nt", "win32", "Windows", "AMD64", "10"]),
        ("macosx_14_0_arm64", ["posix", "darwin", "Darwin", "arm64", "23.0.0"]),
        ("macosx_10_15_x86_64", ["posix", "darwin", "Darwin", "x86_64", "19.0.0"]),
    ],
)
def test_markers_see_the_target(platform, values):
    assert ask("environment", platform, "3.13t") == [*values, "3.13", "3.13.4"]


def test_marker_nesting_has_a_limit():
    def nested(depth):
        return ask("marker", "(" * depth + "os_name == 'posix'" + ")" * depth, ENVIRONMENT)

    assert nested(100) == ['os_name == "posix"', True]
    assert "limit of 100" in nested(101)["error"]
    assert "limit of 100" in nested(1_000_000)["error"]


@pytest.mark.parametrize(
    "filename",
    [
        "café-1-py3-none-any.whl",
        "_a-1-py3-none-any.whl",
        "a-1-py3-none-any/../../x.whl",
        "a-1-1\\x-py3-none-any.whl",
        "a- 1-py3-none-any.whl",
        "../a-1.tar.gz",
        "a" * 230 + "-1-py3-none-any.whl",
    ],
)
def test_filenames_that_are_unsafe_in_a_path_are_refused(filename):
    assert "filename" in ask("filename", filename)["error"]


def test_sdist_names():
    assert ask("filename", "A.b-c-1.0RC1.tar.gz") == ["a-b-c", "1.0rc1", None, None]
    assert ask("filename", "a-2.zip") == ["a", "2", None, None]
