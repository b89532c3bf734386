"""The program, the manual, the man page and the completion say the same."""

import functools
import json
import re
import shlex
import subprocess
from urllib.parse import unquote

import pytest
from harness import osv
from harness.libraries import fatbin, library
from harness.mirror import INDEX, PINWHEEL, SOURCE, cron_environment
from harness.wheels import ARM, X86, wheel

DOCS = SOURCE / "docs"
COMMON = {"--config", "--json", "--quiet", "--help"}
OPTION = r"(?<![\w-])--?[a-z][a-z-]*"


@functools.cache
def help_text(*command):
    return subprocess.run([PINWHEEL, *command, "--help"], capture_output=True, text=True).stdout


def commands():
    return re.findall(r"^  ([a-z]+) ", help_text(), re.M)


def options_in_help(*command):
    listed = re.findall(r"^  (?:(-\w),| {3}) (--[a-z-]+)", help_text(*command), re.M)
    return {option for pair in listed for option in pair if option}


def usage(command):
    line = help_text(command).splitlines()[0]
    return line.removeprefix("Usage: pinwheel ").replace(" [OPTION...]", "")


def lock_options(command):
    """The manual describes these once, for all the commands that take the lock."""
    return options_in_help(command) & {"--wait"}


def long_ones(options):
    return {option for option in options if option.startswith("--")}


def sections(text, heading):
    """Each title, which is the pattern's group, with the text under it."""
    parts = re.split(heading, text, flags=re.M)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def first_cells(text):
    return " ".join(re.findall(r"^\| (`.*?) \|", text, re.M))


def test_reference_has_each_command_with_its_options():
    text = (DOCS / "commands.md").read_text()
    shown = {
        title.strip("`"): set(re.findall(OPTION, first_cells(body)))
        for title, body in sections(text, r"^#+ (.*)$").items()
        if title.startswith(("`", "Options"))
    }
    common = shown.pop("Options of every command")
    assert shown.pop("Options of every command that takes the lock") == lock_options("sync")
    assert {title: own | common for title, own in shown.items()} == {
        usage(command): options_in_help(command) - lock_options(command) for command in commands()
    }


def test_man_page_has_each_command_with_its_options():
    parts = sections((DOCS / "pinwheel.1.scd").read_text(), r"^# (.*)$")
    shown = {
        title.replace("*", ""): set(re.findall(OPTION, body)) | COMMON
        for title, body in sections(parts["COMMANDS"], r"^(\*.*)$").items()
    }
    assert shown == {
        usage(name): long_ones(options_in_help(name)) - lock_options(name) for name in commands()
    }
    described = re.findall(OPTION, " ".join(sections(parts["OPTIONS"], r"^(\*.*)$")))
    assert set(described) == options_in_help().union(*map(options_in_help, commands()))


def test_each_commands_example_is_good_usage(tmp_path):
    """With no config, good usage gets as far as looking for one."""
    for command in sorted(set(commands()) - {"init"}):
        example = help_text(command).partition("Example:\n  pinwheel ")[2].partition(" > ")[0]
        words = [PINWHEEL, "-c", tmp_path / "absent.conf", *shlex.split(example)]
        assert words[3] == command
        assert "absent.conf" in subprocess.run(words, capture_output=True, text=True).stderr


def test_problems_page_has_every_code():
    table = (SOURCE / "src/model/problem_code.c").read_text()
    codes = re.findall(r'\[PW_PROBLEM_\w+\] =\s*\{\s*"([a-z-]+)"', table)
    rows = re.findall(r"^\| `([a-z-]+)` \|(.*)\|$", (DOCS / "problems.md").read_text(), re.M)
    assert len(codes) > 50 and sorted(code for code, _ in rows) == sorted(codes)
    assert all(rest.split("|")[-1].strip() for _, rest in rows), "a code lacks its remedy"


def complete(*words, folder=None, **environment):
    """What bash offers for the last word."""
    script = """source "$0"; COMP_WORDS=(pinwheel "$@"); COMP_CWORD=$#
        read -r _ _ function _ < <(complete -p pinwheel); $function
        printf '%s\\n' "${COMPREPLY[@]}" """
    command = ["bash", "-c", script, SOURCE / "config/pinwheel.bash", *words]
    options = {"cwd": folder, "env": cron_environment(**environment), "text": True}
    done = subprocess.run(command, capture_output=True, check=True, **options)
    assert not done.stderr
    return set(done.stdout.splitlines()) - {""}


def test_completion_has_each_command_with_its_options():
    assert complete("") == complete("-c", "sync", "-q", "") == set(commands())
    assert complete("--") == long_ones(options_in_help())
    for command in commands():
        assert complete(command, "--") == long_ones(options_in_help(command))


def test_completion_knows_which_options_take_a_value(mirror):
    mirror.pin()
    mirror.command()
    for command in ("sync", "list", "log", "yank", "add"):
        for option, value in re.findall(
            r"^ +(?:-\w, )?(--\S+) ([A-Z]+ )?", help_text(command), re.M
        ):
            offered = complete(command, option, "night", folder=mirror.folder)
            assert offered == (set() if value else {INDEX}), option


def test_completion_offers_the_names_in_the_config(tmp_path):
    text = "\ufeff[Index  nightly/cu130 ]\r\n[index test] # [index no]\n# [index old]\n"
    (tmp_path / "my.conf").write_text(text + "[publish cdn]\n[index $(date)]\n")
    (tmp_path / "pinwheel.conf").write_text("[index here]\n")
    (tmp_path / "a-1-py3-none-any.whl").touch()
    offer = functools.partial(complete, folder=tmp_path)
    names = {"nightly/cu130", "test", r"\$\(date\)"}

    assert offer("sync", "") == offer("promote", "x", "") == {"here"}
    assert offer("diff", "here", "@", "1", "") == {"here"}
    assert offer("add", "--upstream", "http", ":", "//index.example", "") == {"here"}
    assert offer("-c", "my.conf", "list", "") == names
    assert offer("diff", "--config", "=", "my.conf", "test", "") == names
    assert offer("sync", "test", "ni", PINWHEEL_CONFIG="my.conf") == {"nightly/cu130"}
    assert offer("-c", "my.conf", "publish", "") == {"cdn"}
    assert offer("-c", "missing.conf", "sync", "") == offer("why", "here", "") == set()
    assert offer("add", "here", "") == {"a-1-py3-none-any.whl"}
    assert offer("-c", "my") == {"my.conf"}
    assert offer("list", "--format", "r") == {"requirements"}


def documented_fields():
    """For each command or shape, its fields; and for each field, the shape that it has or None."""
    found = {}
    for title, body in sections((DOCS / "json.md").read_text(), r"^## (.*)$").items():
        fields = {}
        for names, value in re.findall(r"^\| (`.*?) \| (.*)", body, re.M):
            shape = re.match(r"a \[\w+\]\(#(\w+)\)", value)
            fields.update(dict.fromkeys(re.findall("`(.*?)`", names), shape and shape[1].title()))
        found.update(dict.fromkeys(re.findall("`(.*?)`", title) or [title], fields))
    return found


def find_field(manual, scopes, path):
    """`scopes` has each section that applies here, with the path at which it begins."""
    for title, start in reversed(scopes):
        name = path.removeprefix(start).lstrip(".")
        for field in (name, re.sub(r"[^.]+_(x86_64|aarch64)$", "PLATFORM", name)):
            if field in manual[title]:
                return title, field
    return None


def walk(manual, scopes, path, value):
    """Yields the section and field that describe each part of a document."""
    found = find_field(manual, scopes, path)
    if found:
        yield found
        if shape := manual[found[0]][found[1]]:
            scopes = [*scopes, (shape, path)]
    if path == ".matches[]":
        scopes = [*scopes, (scopes[1][0], path)]
    if isinstance(value, dict):
        for key, item in value.items():
            yield from walk(manual, scopes, f"{path}.{key}", item)
    elif isinstance(value, list):
        yield from filter(None, [find_field(manual, scopes, path + "[]")])
        for item in value:
            yield from walk(manual, scopes, path + "[]", item)
    else:
        is_absent_array = value is None and find_field(manual, scopes, path + "[]")
        assert found or is_absent_array, f"docs/json.md lacks {path[1:]} under {scopes[-1][0]}"


@pytest.fixture
def documents(mirror, upstream, tmp_path):
    """One of each command, from a mirror in which every array has something."""
    upstream.add("nvidia-cublas", "13.0.0.19")
    upstream.add("nvidia-nccl-cu12", "2.27.5")
    upstream.add("nvidia-nccl-cu13", "2.27.7")
    upstream.add("nvidia-nccl-cu13", "2.28.9", tag=ARM)
    mirror.pin("nvidia-cublas-cu13==13.0.0.19", "nvidia-nccl-cu13==2.27.7", "absent")
    mirror.pin("nvidia-nccl-cu12==2.27.5", index="nightly/cu128")
    upstream.add("app", "1", ["lib<2"])
    upstream.add("app", "2", ["lib<2"])
    upstream.add("app", "3rc1")
    upstream.add("lib", "1")
    upstream.add("lib", "2")
    mirror.pin("app==1", index="old")
    mirror.indexes["test"] = {}
    mirror.extra = "[publish drive]\nto = drive\n"
    (mirror.folder / "drive").mkdir()
    libraries = {"a.so": library("a.so", gpu=fatbin("sm_90")), "script.so": b"INPUT(a.so)"}
    osv.publish(mirror, osv.record("PYSEC-1", "torch", "2.10.0", aliases=["CVE-1"]))
    own = wheel("torch", "2.10.0", ["nvidia-cublas"], tag=X86, members=libraries).save(tmp_path)
    runs = [
        ("init", tmp_path / "new"),
        ("sync",),
        ("add", INDEX, own),
        ("audit",),
        ("status",),
        ("list", INDEX, "--format", "requirements"),
        ("check", INDEX),
        ("why", INDEX, "nvidia-cublas"),
        ("diff", "nightly/cu128", INDEX),
        ("diff", "nightly/*", "nightly/*"),
        ("outdated",),
        ("bump", "old", "--dry-run"),
        ("port", "nightly/cu128", "13.0"),
        ("promote", INDEX, "test", "nvidia-cublas"),
        ("import", "test", mirror.root / "nightly/cu128"),
        ("yank", INDEX, "torch"),
        ("rollback", INDEX),
        ("remove", INDEX, "torch"),
        ("purge", "nvidia-nccl-cu12", "--reason", "why"),
        ("log",),
        ("verify", "--repair"),
        ("gc", "--older-than", "0"),
        ("publish",),
    ]
    documents = [mirror.json(*run, code=None) for run in runs]
    del mirror.indexes["test"]
    return [*documents, mirror.json("retire", "test")]


def test_json_reference_has_the_fields_that_are_printed_and_no_others(documents):
    manual = documented_fields()
    assert {document["command"] for document in documents} == set(commands())
    seen = set()
    for document in documents:
        scopes = [("Every command", ""), (document["command"], "")]
        seen |= {(id(manual[title]), field) for title, field in walk(manual, scopes, "", document)}
    unseen = [
        (t, field) for t in manual for field in manual[t] if (id(manual[t]), field) not in seen
    ]
    assert not unseen, json.dumps(documents)


def test_database_page_has_the_views_and_tables(mirror):
    mirror.pin()
    mirror.sync()
    page = (DOCS / "database.md").read_text()

    def columns(kind):
        names = mirror.query("SELECT name FROM sqlite_master WHERE type = ?", kind)
        sql = "SELECT name FROM pragma_table_info(?)"
        return {name: [column for (column,) in mirror.query(sql, name)] for (name,) in names}

    rows = re.findall(r"^\| `(\w+)` \| .* \| (.*) \|$", page, re.M)
    assert {view: re.findall(r"\w+", names) for view, names in rows} == columns("view")
    tables = columns("table")
    drawn = dict(re.findall(r"^    (\w+) \{\n(.*?)\}", page, re.M | re.S))
    assert drawn.keys() == tables.keys()
    for table, body in drawn.items():
        assert set(re.findall(r"^ +\w+ (\w+)", body, re.M)) <= set(tables[table])


def test_install_page_has_the_libraries():
    page = (DOCS / "install.md").read_text()
    pattern = r"^PW_LIBRARY\(\[.*?\], \[(.*?)\], \[(.*?)\]\)"
    libraries = re.findall(pattern, (SOURCE / "configure.ac").read_text(), re.M)
    known = re.findall(r"[\w.-]+-dev\b", (SOURCE / "configure.ac").read_text())
    assert sorted(re.findall(r"\S+-dev\b", page)) == sorted(known)
    assert sorted(re.findall(r"\| (\d+\.\d+) ", page)) == sorted(
        version for version, _ in libraries
    )


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    titles = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def test_links_between_pages_hold():
    broken = []
    for page in [SOURCE / "README.md", *DOCS.rglob("*.md")]:
        for link in re.findall(r"\]\(([^):]*)\)", re.sub("`[^`]*`", "", prose(page))):
            name, _, anchor = unquote(link).partition("#")
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.relative_to(SOURCE)}: {link}")
    assert not broken
