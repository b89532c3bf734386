"""Locks as pin lists: what is mirrored for them, and what bad ones give."""

import hashlib
import json
import re

import pytest
from harness import locks
from harness.locks import WRITERS, listed_package, uv_package, uv_project
from harness.mirror import INDEX
from harness.wheels import WIN, X86, sdist, wheel

every_format = pytest.mark.parametrize("name", WRITERS)


def use(mirror, name, text, **keys):
    (mirror.folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    mirror.indexes[INDEX] = {"pins": name, **keys}


def problems(mirror, code=0):
    return [(p["code"], p["message"]) for p in mirror.json("sync", code=code)["problems"]]


def line_of(text, words):
    return text[: text.index(words)].count("\n") + 1


@every_format
def test_a_lock_gives_its_files_and_nothing_later(mirror, upstream, name):
    dists = [upstream.add("app", "1.0", ["lib"]), upstream.add("lib", "1.0", tag=X86)]
    text = WRITERS[name]([*dists, upstream.add("lib", "1.0", tag=WIN)])
    upstream.add("lib", "2.0")
    upstream.add("lib", "1.0+cu130", tag=X86)
    upstream.add("lib", "1.0", tag=f"1-{X86}")
    use(mirror, name, b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    assert problems(mirror) == []
    assert set(mirror.links()) == {dist.filename for dist in dists}
    line = line_of(text, '"lib": {') if text[0] == "{" else line_of(text, '\nname = "lib"')
    assert f"{name}:{line}" in mirror.run("why", INDEX, "lib").stdout


@every_format
def test_other_bytes_upstream_are_an_error(mirror, upstream, name):
    use(mirror, name, WRITERS[name]([upstream.add("a", "1"), wheel("b", "1", summary="then")]))
    upstream.add("b", "1", summary="now")
    ((code, message),) = problems(mirror, 1)
    assert code == "unresolvable" and "b 1 has none of its locked files" in message
    assert mirror.releases() == {"a==1"}


def test_a_locked_file_that_is_gone_is_an_error_though_its_release_installs(mirror, upstream):
    gone = wheel("a", "1", tag=X86)
    use(mirror, "uv.lock", locks.uv_lock([upstream.add("a", "1"), gone, wheel("a", "1", tag=WIN)]))
    ((_, message),) = problems(mirror, 1)
    assert f"does not list: {gone.filename}\n" in message
    assert "add files.example to url_hosts" in message
    assert mirror.releases() == {"a==1"}


def test_nothing_is_fetched_for_what_a_lock_overrides(mirror, upstream):
    dists = [upstream.add("app", "1", ["lib<2"], tag=X86), upstream.add("lib", "2")]
    dists.append(upstream.add("app", "1", ["lib<2", "more"]))
    upstream.add("lib", "1")
    upstream.add("more", "1")
    use(mirror, "uv.lock", locks.uv_lock(dists))
    assert [code for code, _ in problems(mirror)] == ["uninstallable"]
    assert mirror.releases() == {"app==1", "lib==2"}


def test_uv_markers_extras_groups_and_conflicts(mirror, upstream):
    def package(name, version="1", more="", requires=(), **options):
        return uv_package([upstream.add(name, version, requires, **options)], more=more)

    both = "extra == 'extra-4-proj-cpu' and extra == 'extra-4-proj-gpu'"
    project = f"""
        dependencies = [
            {{ name = "web", extra = ["tls"] }},
            {{ name = "color", marker = "sys_platform == 'win32' or ({both})" }},
            {{ name = "backport", marker = "python_full_version < '3.11'" }},
        ]
        [package.optional-dependencies]
        cpu = [{{ name = "torch", version = "2+cpu" }}]
        gpu = [{{ name = "torch", version = "2+cu130" }}]
        [package.dev-dependencies]
        dev = [{{ name = "lint" }}]"""
    head = 'conflicts = [[{package = "proj", extra = "cpu"}, {package = "proj", extra = "gpu"}]]'
    web = '[package.optional-dependencies]\ntls = [{ name = "certs" }]\nx = [{ name = "unasked" }]'
    old = ["old; python_version < '3.11'", "new; python_version >= '3.11'"]
    text = uv_project(project, head) + package("web", more=web)
    text += package("color", more='dependencies = [{ name = "under-color" }]')
    text += package("backport", more='dependencies = [{ name = "old" }]', requires=old)
    text += "".join(package(name) for name in ("certs", "unasked", "under-color", "lint", "old"))
    text += package("torch", "2+cpu") + package("torch", "2+cu130")
    use(mirror, "uv.lock", text, allow="wrong-accelerator")
    assert problems(mirror) == []
    names = {"web", "certs", "backport", "old", "lint"}
    assert mirror.releases() == {f"{n}==1" for n in names} | {"torch==2+cpu", "torch==2+cu130"}
    done = mirror.run("list", INDEX, "--pins", "uv.lock", "--format", "requirements")
    assert "torch==2+cpu" in done.stdout and "with the rest: torch==2+cu130" in done.stderr
    assert re.search(r"^old==1 ; .*'3\.10'\)", done.stdout, re.M)


def test_pylock_markers_names_and_other_hashes(mirror, upstream):
    a, b = upstream.add("a", "1"), upstream.add("b", "1")
    upstream.add("c", "1")
    text = f"""lock-version = "1.1"
        [[packages]]
        name = "a"
        marker = "'gpu' in extras or 'dev' in dependency_groups"
        wheels = [{{ name = "{a.filename}", url = "https://files.example/download/17", hashes = {{ sha512 = "{hashlib.sha512(a.data).hexdigest()}" }} }}]
        [[packages]]
        name = "b"
        version = "1"
        wheels = [{{ path = "wheels/{b.filename}", hashes = {{ sha256 = "{b.sha256}" }} }}]
        [[packages]]
        name = "c"
        version = "1"
        marker = "'gpu' in extras and sys_platform == 'darwin'"
        [[packages]]
        name = "here"
        directory = {{ path = "." }}
        """  # noqa: E501
    use(mirror, "pylock.gpu.toml", text)
    assert problems(mirror) == []
    assert mirror.releases() == {"a==1", "b==1"}


def test_a_name_that_uv_has_normalised_finds_upstreams_spelling(mirror, upstream):
    dist = wheel("markupsafe", "3")
    name, dist.filename = dist.filename, "MarkupSafe-3-py3-none-any.whl"
    text = locks.pylock([upstream.put(dist)])
    use(mirror, "pylock.toml", f'{text}name = "{name}"\n')
    assert problems(mirror) == []
    assert set(mirror.links()) == {dist.filename}


def test_extras_that_exclude_each_other_are_judged_apart(mirror, upstream):
    dists = [upstream.add(n, "1", members={"shared/x.py": n.encode()}) for n in ("cpu", "gpu")]
    extras = '[package.optional-dependencies]\ncpu = [{name = "cpu"}]\ngpu = [{name = "gpu"}]'
    head = 'conflicts = [[{package = "proj", extra = "cpu"}, {package = "proj", extra = "gpu"}]]'
    packages = "".join(uv_package([dist]) for dist in dists)
    use(mirror, "uv.lock", uv_project(extras, head) + packages)
    assert problems(mirror) == []
    use(mirror, "uv.lock", uv_project(extras) + packages)
    mirror.run("check", INDEX, code=1)


@pytest.mark.parametrize("name", ["poetry.lock", "pdm.lock"])
def test_old_locks_have_markers_only_on_dependencies(mirror, upstream, name):
    if name == "poetry.lock":
        needs = "[package.dependencies]\nlib = '^1'\n"
        needs += "win = {version = '*', markers = 'os_name == \"nt\"'}"
        head = '[metadata]\nlock-version = "2.0"\npython-versions = ">=3.10,<3.13 || 3.14"\n'
    else:
        needs = "dependencies = ['lib>=1', 'win; os_name == \"nt\"']"
        head = '[metadata]\nlock_version = "4.3"\n'
    text = head + listed_package([upstream.add("app", "1", ["lib"])], needs)
    text += listed_package([upstream.add("lib", "1", tag=X86)])
    text += listed_package([upstream.add("win", "1", tag=WIN)])
    text += listed_package([upstream.add("direct-win", "1", tag=WIN)])
    use(mirror, name, text)
    ((code, message),) = problems(mirror)
    assert code == "gap" and "direct-win has no wheel for any target" in message
    assert mirror.releases() == {"app==1", "lib==1"}


GIT_AND_LOCAL = {
    "pylock.toml": '[[packages]]\nname = "g"\nvcs = { type = "git" }\n'
    '[[packages]]\nname = "l"\ndirectory = { path = "l" }\n',
    "poetry.lock": '[[package]]\nname = "g"\ngroups = ["main"]\nsource = { type = "git" }\n'
    '[[package]]\nname = "l"\nversion = "1"\ngroups = ["main"]\nsource = { type = "directory" }\n',
    "pdm.lock": '[[package]]\nname = "g"\nversion = "1"\ngit = "https://git.example/g"\n'
    '[[package]]\nname = "l"\nversion = "1"\npath = "./l"\n',
    "uv.lock": '[[package]]\nname = "g"\nsource = { git = "https://git.example/g" }\n'
    '[[package]]\nname = "l"\nsource = { directory = "l" }\n',
}  # fmt: skip


@every_format
def test_git_fails_alone_and_local_projects_are_skipped(mirror, upstream, name):
    text = WRITERS[name]([upstream.add("a", "1")]) + GIT_AND_LOCAL.get(name, "")
    text = text.replace("dependencies = [", 'dependencies = [{ name = "g" }, { name = "l" }, ')
    more = {"g": {"git": "https://git.example/g"}, "l": {"path": ".", "editable": True}}
    text = text.replace('"default"', f'"develop": {json.dumps(more)}, "default"')
    use(mirror, name, text)
    ((code, message),) = problems(mirror, 1)
    assert code == "bad-pin" and re.match(rf"{name}:\d+: g comes from git", message)
    assert mirror.releases() == {"a==1"}


def test_renames_and_the_block_list_apply(mirror, upstream):
    real = upstream.add("nvidia-cublas", "13.0")
    text = locks.pipfile_lock([real, upstream.add("bad", "1")])
    use(mirror, "Pipfile.lock", text.replace('"nvidia-cublas"', '"nvidia-cublas-cu13"'))
    mirror.block("bad")
    ((_, message),) = problems(mirror, 1)
    assert "bad 1 is blocked by blocked.txt:1" in message
    assert mirror.releases() == {"nvidia-cublas==13.0", "nvidia-cublas-cu13==13.0"}


def test_an_sdist_in_a_lock_needs_the_key(mirror, upstream):
    use(mirror, "uv.lock", locks.uv_lock([upstream.put(sdist("a", "1", static=False))]))
    upstream.add("setuptools", "80")
    assert "set sdists = yes" in mirror.sync(code=1).stderr
    mirror.indexes[INDEX]["sdists"] = "yes"
    assert problems(mirror) == []
    assert mirror.releases() == {"a==1", "setuptools==80"}


def test_port_and_bump_leave_a_lock_to_its_tool(mirror, upstream):
    use(mirror, "uv.lock", locks.uv_lock([upstream.add("a", "1")]))
    done = mirror.run("port", INDEX, "13.1")
    assert "uv.lock is a lock, and is left to uv" in done.stderr
    assert "ready to adopt" not in done.stderr and not done.stdout
    upstream.add("a", "2")
    before = (mirror.folder / "uv.lock").read_text()
    assert mirror.json("bump", INDEX)["locks"] == ["uv.lock"]
    assert (mirror.folder / "uv.lock").read_text() == before


def damaged(name, text):
    """Each bad text, with the line and the words of its error."""
    lines = text.splitlines(keepends=True)
    merged = [*lines[:4], "<<<<<<< HEAD\n", lines[4], "=======\n>>>>>>> main\n", *lines[5:]]
    yield "".join(merged), 5, "merge conflict"
    yield "".join([*lines[:4], "!?\n", *lines[4:]]), 5, "not valid"
    yield text[: text.rindex("sha256") + 20], r"\d+", "not valid"
    yield re.sub(r'(sha256(:| = ")[0-9a-f]{10})', r"\1z", text), r"\d+", "is no hash"
    newer = re.sub(r'(^version = |lock.version = "|pipfile-spec": )\d', r"\g<1>9", text)
    yield newer, r"\d+", r"has \S+ 9\S*, and pinwheel reads up to"
    yield re.sub(r'(version"? ?[=:] )"=*2"', r"\1[]", text), r"\d+", "must be a string"
    yield "{}" if name == "Pipfile.lock" else "", 1, "no lock as"
    yield text.encode("utf-16"), 1, "UTF-8"
    yield "x = " * (name != "Pipfile.lock") + "[" * 5000, 1, "limit|depth"
    yield "a." * 100000 + "a = 1", 1, "limit|not valid JSON"


@every_format
def test_a_malformed_lock_is_one_error_and_the_index_keeps_what_it_had(mirror, upstream, name):
    use(mirror, name, WRITERS[name]([upstream.add("a", "1")]), keep=1)
    mirror.sync()
    for text, line, words in damaged(name, WRITERS[name]([upstream.add("a", "2")])):
        use(mirror, name, text, keep=1)
        ((code, message),) = problems(mirror, 1)
        assert code == "bad-pin" and re.match(rf"{name}:{line}: .*({words})", message), message
        assert mirror.releases() == {"a==1"}


def test_limits_of_size_and_conflicts(mirror):
    use(mirror, "uv.lock", "#" * (33 << 20))
    assert "limit of 32 MiB" in mirror.sync(code=1).stderr
    pair = '[{{package = "proj", extra = "a{0}"}}, {{package = "proj", extra = "b{0}"}}]'
    use(
        mirror, "uv.lock", uv_project("", f"conflicts = [{', '.join(map(pair.format, range(40)))}]")
    )
    assert "uv.lock:2: its conflicts leave more combinations" in mirror.sync(code=1).stderr


def test_a_lock_for_other_pythons_is_an_error(mirror, upstream):
    use(mirror, "uv.lock", locks.uv_lock([upstream.add("a", "1")]).replace(">=3.10", "==3.8.*"))
    assert "Pythons or platforms that nightly/cu130 does not serve" in mirror.sync(code=1).stderr


@pytest.mark.parametrize(
    "name, text, words",
    [
        ("environment.yml", "name: x\ndependencies:\n  - pip:\n    - a\n", "under `pip:`"),
        ("env.txt", "# mine\nchannels:\n  - a\n", "env.txt:2: this is YAML"),
        ("spec.txt", "@EXPLICIT\na\n", "conda"),
        ("Pipfile", "[packages]\na = '*'\n", "pipenv lock"),
        ("team-uv.lock", "version = 1\na\n", "under those names"),
        ("ruff.toml", "a\n", "TOML"),
        ("deps", '{\n"a"\n}\n', "JSON"),
        ("setup.py", "a\n", "setuptools"),
        ("pins.txt", "-r pyproject.toml\n", "only the config's `pins`"),
    ],
)
def test_a_file_of_another_kind_is_one_error_and_no_pins(mirror, upstream, name, text, words):
    upstream.add("a", "1")
    mirror.write("pyproject.toml", "keywords = [", '"a",', "]")
    use(mirror, name, text)
    ((code, message),) = problems(mirror, 1)
    assert code == "bad-pin" and words in message
    assert not upstream.requests


def test_pyproject_gives_dependencies_extras_and_groups(mirror, upstream):
    for name in ("a", "b", "c", "d", "rich", "wheel", "member", "win"):
        upstream.add(name, "1", python=">=3.12")
    upstream.add("c", "2")
    text = """[project]
        name = "My_Proj"
        requires-python = ">=3.12"
        keywords = [
            "rich",
        ]
        dependencies = [
            "a>=1",
            "member",
            "win; os_name == 'nt'",
        ]
        optional-dependencies = { x = ["b"], all = ["my-proj[x]"] }
        [dependency-groups]
        test = ["c", { include-group = "lint" }]
        lint = ["d"]
        [tool.uv]
        sources = { member = { workspace = true }, a = { index = "other" } }
        constraint-dependencies = ["c<2"]
        [tool.lint]
        known = [
            "wheel",
        ]"""
    use(mirror, "pyproject.toml", text)
    assert problems(mirror) == []
    assert mirror.releases() == {"a==1", "b==1", "c==1", "d==1"}
    assert "pyproject.toml:8" in mirror.run("why", INDEX, "a").stdout

    use(
        mirror,
        "pyproject.toml",
        '[project]\ndynamic = ["dependencies"]\n[dependency-groups]\nx = [\n"b=1"]',
    )
    found = [message for _, message in problems(mirror, 1)]
    assert "pyproject.toml:2: its dependencies are dynamic" in found[0]
    assert "pyproject.toml:5: cannot read 'b=1'" in found[1]


def test_poetrys_own_tables(mirror, upstream):
    for name in "abcd":
        for version in ("0.1.5", "0.2.0", "1.2.3", "1.3.0", "2.0"):
            upstream.add(name, version, ["e; extra == 'x'"])
    upstream.add("e", "1")
    text = """[tool.poetry.dependencies]
        python = "^3.10"
        a = "^1.2"
        b = { version = "~1.2", extras = ["x"] }
        local = { path = "../local" }
        vendored = { file = "vendor/vendored-1-py3-none-any.whl" }
        win = { version = "*", platform = "win32" }
        [tool.poetry.group.dev.dependencies]
        c = "^0.1"
        d = [{ version = "1.2.3", python = "<3.11" }, { version = ">= 2", python = ">=3.11" }]"""
    use(mirror, "pyproject.toml", text)
    assert problems(mirror) == []
    assert mirror.releases() == {"a==1.3.0", "b==1.2.3", "c==0.1.5", "d==1.2.3", "d==2.0", "e==1"}


def test_a_source_for_one_extra_leaves_the_others_to_the_index(mirror, upstream):
    upstream.add("a", "1")
    upstream.add("b", "1")
    text = """[project]
        optional-dependencies = { CPU = ["a", "b"], gpu = ["a"] }
        [tool.uv.sources]
        a = [{ path = "../a", extra = "cpu" }, { index = "cu130", extra = "gpu" }]
        b = { path = "../b", extra = "cpu" }"""
    use(mirror, "pyproject.toml", text)
    assert problems(mirror) == []
    assert mirror.releases() == {"a==1"}
