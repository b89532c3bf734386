"""`bump` changes versions and hashes, and no other byte."""

import os
import random
import re
import subprocess
from datetime import UTC, datetime

import pytest
from harness.clients import pip_install
from harness.mirror import INDEX
from harness.upstream import Handler
from harness.wheels import ARM, WIN, X86

PINS = "pins/nightly-cu130.txt"
SEEDS = range(int(os.environ.get("PINWHEEL_SEEDS", "20")))


def save(mirror, text):
    mirror.pin()
    path = mirror.folder / PINS
    path.write_bytes(text.encode())
    return path


def bump_both_ways(mirror, path, *args):
    """Returns the new text, once `git apply` has made the same of the dry run's diff."""
    before = path.read_bytes()
    diff = mirror.run("bump", INDEX, *args, "-n", "--quiet", text=False, code=None).stdout
    assert path.read_bytes() == before
    if diff:
        subprocess.run(
            ["git", "apply"], input=diff, cwd=mirror.folder, check=True, capture_output=True
        )
    patched = path.read_bytes()
    path.write_bytes(before)
    mirror.run("bump", INDEX, *args, code=None)
    assert path.read_bytes() == patched
    return patched.decode()


# Each has "@" where the version stands.
SPELLINGS = [
    "\ufeffa==@\r\n\r\n# a==1.0 was fine\r\nb==@",
    "a==@\rb==@\r",
    "\tA [x] == @\t# a==1.0, café\n",
    "a (==@) ; python_version >= '3' and platform_release != '==1.0'\n",
    "a\u00a0==\u00a0@\u200b  \n",
    "a==@; os_name == 'posix' | b==@; os_name == 'posix' | a==@; os_name == 'posix'\n",
    '"a==@; os_name == \'posix\' | "\n"b==@"\n',
    "'a==@',\n",
    "a \\\n  ==@ \\\n  ; os_name == 'posix' | \\\n  b==@\n",
    "a-b>=1.0 | b==@\n",
    "a==@\n" + "# filler\n" * 6 + "b==@\n" + "# filler\n" * 7 + "a-b==@\n" + "# filler\n" * 9,
]


@pytest.mark.parametrize("text", SPELLINGS)
def test_only_the_version_changes(mirror, upstream, text):
    for name in ("a", "b", "a-b"):
        upstream.add(name, "1.0")
        upstream.add(name, "10.2")
    path = save(mirror, text.replace("@", "1.0"))
    assert bump_both_ways(mirror, path) == text.replace("@", "10.2")


@pytest.mark.parametrize("counts", [(1, 3), (3, 1), (2, 2)])
@pytest.mark.parametrize("option", [" \\\r\n    --hash=sha256:{}", "  --hash 'sha256:{}'"])
def test_hashes_keep_their_layout(mirror, upstream, option, counts):
    def text(version, count):
        dists = [upstream.add("a", version, tag=tag) for tag in (X86, ARM, WIN)[:count]]
        hashes = "".join(map(option.format, sorted(dist.sha256 for dist in dists)))
        return f"a=={version}{hashes}\r\n    # via b\r\n"

    path, after = save(mirror, text("1", counts[0])), text("2", counts[1])
    assert bump_both_ways(mirror, path) == after


def test_hashes_that_no_page_states_and_those_of_an_alias(mirror, upstream):
    upstream.add("a", "1")
    upstream.add("a", "2").hashes = {}
    for version in ("13.0.0", "13.0.1"):
        upstream.add("nvidia-cublas", version)
    mirror.pin("a==1", "nvidia-cublas-cu13==13.0.0")
    mirror.sync()
    path = save(mirror, mirror.run("list", INDEX, "--format", "requirements").stdout)
    assert len(mirror.json("bump", INDEX)["moved"]) == 3
    assert mirror.sync().stderr.count("warning") == 0
    installed = pip_install(mirror.url(), "--require-hashes", "-r", path)
    assert installed == {"a==2", "nvidia-cublas==13.0.1", "nvidia-cublas-cu13==13.0.1"}


def test_a_list_with_hashes_stays_complete(mirror, upstream):
    old, fitting = upstream.add("a", "1"), upstream.add("a", "2")
    upstream.add("a", "3", ["lib"])
    upstream.add("lib", "1")
    path = save(mirror, f"a==1 --hash=sha256:{old.sha256.upper()}\n")
    assert "3: it needs lib" in mirror.run("bump", INDEX).stdout
    assert path.read_text() == f"a==2 --hash=sha256:{fitting.sha256}\n"


def test_a_version_from_a_variable_is_left(mirror, upstream):
    upstream.add("a", "1.0")
    upstream.add("a", "2.0")
    for text, value in (("a==${V}\n", "1.0"), ("a==1.${V}\n", "0"), ("${V}\n", "a==1.0")):
        path = save(mirror, text)
        (left,) = mirror.json("bump", INDEX, env={"V": value})["left"]
        assert left["newer"][0]["obstacle"] == "uneditable" and path.read_text() == text


PYPROJECT = """[project]
name = "ours"
version = "1.0"
requires-python = ">=3.11"
description = "a==1.0 is enough"
dependencies = [
    "a==@",  # "a==1.0" was fine
    "b[x] == @ ; os_name == \\"posix\\"", 'c==@; os_name == "posix"',
]
optional-dependencies.test = ["a==@", "b>=1.0"]

[dependency-groups]
dev = ["c==@; os_name == 'posix'", "b==@; os_name == 'posix' or os_name == 'nt'"]
"""


def test_pins_of_a_pyproject_move(mirror, upstream):
    for name in "abc":
        upstream.add(name, "1.0")
        upstream.add(name, "2.0")
    path = mirror.write("pyproject.toml", PYPROJECT.replace("@", "1.0"))
    mirror.indexes[INDEX] = {"pins": path.name}
    assert bump_both_ways(mirror, path) == PYPROJECT.replace("@", "2.0") + "\n"


def test_a_lock_is_left_to_its_tool(mirror, upstream):
    upstream.add("a", "1")
    mirror.pin("a==1")
    mirror.sync()
    mirror.settings["public_url"] = upstream.origin
    lock = mirror.write("pylock.toml", mirror.run("list", INDEX, "--format", "pylock").stdout)
    before = lock.read_bytes()
    upstream.add("a", "2")
    mirror.indexes[INDEX] = {"pins": lock.name}
    found = mirror.json("bump", INDEX)
    assert (found["moved"], found["locks"], lock.read_bytes()) == ([], [lock.name], before)
    assert "pylock.toml is a lock file" in found["summary"]
    assert "a is in the lock file" in mirror.run("bump", INDEX, "a", code=2).stderr
    assert "a lock or a URL fixes its files" in mirror.run("outdated").stdout


def test_the_file_is_replaced_with_its_permissions(mirror, upstream):
    upstream.add("a", "1")
    upstream.add("a", "2")
    path = save(mirror, "a==1\n")
    path.chmod(0o662)
    if os.getuid() == 0:
        os.chown(path, 1234, 5678)
    before = path.stat()
    with path.open() as reader:
        mirror.run("bump", INDEX)
        assert reader.read() == "a==1\n" and path.read_text() == "a==2\n"
    after = path.stat()
    assert (after.st_mode, after.st_uid, after.st_gid) == (
        before.st_mode,
        before.st_uid,
        before.st_gid,
    )
    assert os.listdir(path.parent) == [path.name]


def test_an_edit_during_the_run_is_not_lost(mirror, upstream):
    for name in "ab":
        upstream.add(name, "1")
        upstream.add(name, "2")
    other = mirror.write("pins/other.txt", "b==1")
    path = save(mirror, "a==1\n-r other.txt\n")

    def edit(handler):
        other.write_text("b==1  # mine\n")
        Handler.answer(handler)

    upstream.fail("b-2", edit)
    assert "was changed while bump ran" in mirror.run("bump", INDEX, code=1).stderr
    assert (path.read_text(), other.read_text()) == ("a==1\n-r other.txt\n", "b==1  # mine\n")
    assert len(os.listdir(path.parent)) == 2


def random_catalogue(chance, upstream):
    """Each project's releases. The first of each go together, as a rule."""
    names = [f"p{number}" for number in range(chance.randint(3, 7))]
    releases = {name: {} for name in names}
    for position, name in enumerate(names):
        for version in ["1", *sorted(chance.sample(["2", "3", "4", "5rc1", "6"], 4))]:
            is_odd = version != "1" or chance.random() < 0.15
            limits = ["", "", f"=={version}", ">=2", "<3", "!=4"] if is_odd else ["", "==1", "<4"]
            markers = ["", "", "; python_version < '3.12'", "; platform_machine == 'aarch64'"]
            needs = [
                need + chance.choice(limits) + chance.choice(markers)
                for need in names[position + 1 :]
                if chance.random() < 0.3
            ]
            tags = chance.choice([["py3-none-any"]] * 4 + [[X86, ARM]] * 2 + [[X86]] * is_odd)
            dists = [upstream.add(name, version, needs, tag=tag) for tag in tags]
            fate = chance.random() if is_odd else 1
            for dist in dists:
                dist.yanked = "" if fate < 0.1 else None
                if 0.1 < fate < 0.2:
                    dist.upload_time = datetime.now(UTC).isoformat()
            releases[name][version] = dists
    return releases


def random_list(chance, releases):
    lines = []
    for name in chance.sample(sorted(releases), chance.randint(2, len(releases))):
        line = chance.choice([f"{name}==1"] * 3 + [f"{name.upper()} == 1", name, f"{name}<4"])
        is_hashed = "==" in line and chance.random() < 0.3
        line += chance.choice(["", "", " ; python_version >= '3.11'"])
        for dist in releases[name]["1"] if is_hashed else []:
            line += f" \\\n  --hash=sha256:{dist.sha256}"
        lines.append(line + chance.choice(["\n", "\n", "  # why\n", "\n\n", " | "]))
    return chance.choice(["", "\ufeff"]) + "".join(lines).replace(
        "\n", chance.choice(["\n", "\r\n"])
    )


def without_versions(text):
    text = re.sub(r"( \\\r?\n  --hash=sha256:[0-9a-f]{64})+", " HASHES", text)
    return re.sub(r"([pP]\d ?== ?)\w+", r"\1VERSION", text)


def sync_problems(mirror):
    found = mirror.json("sync", code=None)["problems"]
    return {(problem["index"], problem["code"], problem["subject"]) for problem in found}


@pytest.mark.parametrize("seed", SEEDS)
def test_after_any_bump_the_list_syncs_with_no_new_problem(mirror, upstream, seed):
    chance = random.Random(seed)
    mirror.settings.update(platforms="linux_x86_64", pythons="3.10, 3.12", cooldown="7d")
    releases = random_catalogue(chance, upstream)
    before = random_list(chance, releases)
    path = save(mirror, before)
    mirror.pin("-r nightly-cu130.txt", "p2", index="arm", platforms="linux_aarch64")
    if chance.random() < 0.5:
        del mirror.indexes["arm"]
    known = sync_problems(mirror)

    after = bump_both_ways(mirror, path)
    assert without_versions(after) == without_versions(before)
    assert mirror.json("bump", INDEX, "-n", code=None)["moved"] == []
    assert sync_problems(mirror) <= known
    for name, version in re.findall(r"(p\d) ?== ?(\w+)", after.lower()):
        dist = releases[name][version][0]
        assert version == "1" or (dist.yanked is None and "rc" not in version)
