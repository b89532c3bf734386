"""The config: what each key becomes, and what is said about a bad one."""

import codecs
import re

import pytest
from harness.mirror import SOURCE
from harness.wheels import wheel
from probe import ask

FULL = """\
[mirror]
root = www
state = ../state
upstream = https://me:secret@index.example/simple/
platforms = linux_x86_64, win_amd64
pythons = 3.12, 3.13t
jobs = 4
retries = 0
timeout = 9
rate_limit = 20M
block = blocked.txt
metrics = /var/lib/pinwheel.prom
proxy = proxy.example:3128
ca_bundle = ca.pem
netrc = ~/.netrc
public_url = https://whl.example/base/

[upstream nvidia]
url = wheels
projects = TensorRT*, nvidia_dali_*

[index nightly/cu130]
pins = a.txt, pins/b.txt
dependencies = no
sdists = yes
keep = 60
stage = legacy
frozen = yes

[index tools]
cuda = 12.8
platforms = macosx_14_0_arm64

[renames]
Old_Name = New.Name

[publish cdn]
to = s3:bucket/whl

[publish disk]
to = copy
"""


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "p.conf").write_bytes(text if isinstance(text, bytes) else text.encode())
        return ask("config", "p.conf", cwd=tmp_path, HOME="/home/me")

    return read


def index(name, **keys):
    defaults = {
        "pins": [],
        "cuda": None,
        "dependencies": True,
        "sdists": False,
        "frozen": False,
        "keep": 0,
        "stage": "stable",
        "platforms": ["linux_x86_64", "linux_aarch64"],
        "pythons": ["3.10", "3.11", "3.12", "3.13", "3.14"],
    }
    return {"name": name, **defaults, **keys}


def test_defaults(read, tmp_path):
    config = read("[index a]")
    assert config["indexes"] == [index("a")]
    assert (config["root"], config["state"]) == (f"{tmp_path}/public", f"{tmp_path}/state")
    assert [config[key] for key in ("jobs", "retries", "timeout", "rate_limit")] == [8, 5, 30, 0]


def test_every_key(read, tmp_path):
    pythons = ["3.12", "3.13t"]
    assert read(FULL) == {
        "root": f"{tmp_path}/www",
        "state": f"{tmp_path.parent}/state",
        "upstream": "https://me:secret@index.example/simple/",
        "jobs": 4,
        "retries": 0,
        "timeout": 9,
        "rate_limit": 20_000_000,
        "block": f"{tmp_path}/blocked.txt",
        "metrics": "/var/lib/pinwheel.prom",
        "proxy": "http://proxy.example:3128",
        "ca_bundle": f"{tmp_path}/ca.pem",
        "netrc": "/home/me/.netrc",
        "public_url": "https://whl.example/base",
        "upstreams": [["nvidia", (tmp_path / "wheels").as_uri(), ["tensorrt*", "nvidia-dali-*"]]],
        "indexes": [
            index(
                "nightly/cu130",
                pins=[f"{tmp_path}/a.txt", f"{tmp_path}/pins/b.txt"],
                cuda="13.0",
                dependencies=False,
                sdists=True,
                frozen=True,
                keep=60,
                stage="legacy",
                platforms=["linux_x86_64", "win_amd64"],
                pythons=pythons,
            ),
            index("tools", cuda="12.8", platforms=["macosx_14_0_arm64"], pythons=pythons),
        ],
        "renames": {"old-name": "new-name"},
        "destinations": [["cdn", "s3:bucket/whl"], ["disk", f"{tmp_path}/copy"]],
    }


def upper(match):
    return match[0].upper()


SAVED = {
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no final newline": str.rstrip,
    "no-break spaces": lambda text: text.replace(" ", "\u00a0"),
    "tabs": lambda text: text.replace(" ", "\t"),
    "no spaces": lambda text: text.replace(" = ", "=").replace(", ", ","),
    "comments": lambda text: "; it's mine\n" + text.replace("\n", "  # don't; \"x\n"),
    "upper-case keys": lambda text: re.sub(r"(?m)^\[?\w+", upper, text),
    "upper-case words": lambda text: re.sub(
        r"\b(yes|no|legacy|win_amd64|3.13t|https)\b", upper, text
    ),
    "quotes": lambda text: re.sub(r"(?:(?<== )|(?<=, ))[^,\n]+", r'"\g<0>"', text),
    "quoted lists": lambda text: re.sub(r"(?m)^(p[lyr]\w+ = )(.*)", r"\1'\2'", text),
    "indented": lambda text: text.replace("\n", "\n    "),
    "lists over lines": lambda text: text.replace(", ", ",\n  # next\n\n  "),
    "mirror last": lambda text: "\n\n".join([*text.split("\n\n")[1:], text.split("\n\n")[0]]),
}


@pytest.mark.parametrize("way", SAVED)
def test_as_people_save_it(read, way):
    assert SAVED[way](FULL) != FULL
    assert read(SAVED[way](FULL)) == read(FULL)


@pytest.mark.parametrize("data", [FULL.encode("utf-16"), FULL.encode("utf-16-le"), b"# caf\xe9"])
def test_other_encodings(read, data):
    assert read(data) == {"error": "p.conf:1: this is not UTF-8 text; save the file as UTF-8"}


def test_comment_signs_and_spaces_in_values(read, tmp_path):
    config = read("[mirror]\nroot=a#b;c d\nblock = 'x #1' ; y\n[index a]\npins = \"b, c.txt\" d's")
    assert (config["root"], config["block"]) == (f"{tmp_path}/a#b;c d", f"{tmp_path}/x #1")
    assert config["indexes"][0]["pins"] == [f"{tmp_path}/b, c.txt", f"{tmp_path}/d's"]


@pytest.mark.parametrize(
    "key, text, value",
    [
        ("rate_limit", "20 MB/s", 20_000_000),
        ("rate_limit", "25MiB", 25 * 2**20),
        ("rate_limit", "1.5g", 1_500_000_000),
        ("rate_limit", "500 kB", 500_000),
        ("rate_limit", "4096", 4096),
        ("rate_limit", "none", 0),
        ("upstream", "/srv/my wheels#1", "file:///srv/my%20wheels%231"),
        ("upstream", "file:///srv/my%20index/", "file:///srv/my%20index"),
        ("upstream", "http://me:p%40ss@[::1]:8080/", "http://me:p%40ss@[::1]:8080/"),
        ("proxy", "socks5h://proxy.example", "socks5h://proxy.example"),
    ],
)
def test_values(read, key, text, value):
    assert read(f"[mirror]\n{key} = {text}")[key] == value


@pytest.mark.parametrize(
    "name, cuda",
    [
        ("cu128", "12.8"),
        ("a-cu1210", "12.10"),
        ("cu130/extra", None),
        ("v130", None),
        ("cu13", None),
    ],
)
def test_cuda_comes_from_the_name(read, name, cuda):
    assert read(f"[index {name}]")["indexes"][0]["cuda"] == cuda
    assert read(f"[index {name}]\ncuda = none")["indexes"][0]["cuda"] is None


@pytest.mark.parametrize("to", [":s3,endpoint='http://s3.example #1':whl", "my_remote:", "/a:b"])
def test_destinations_that_stay_as_written(read, to):
    assert read(f"[publish a]\nto = {to}")["destinations"] == [["a", to]]


MANY_PLATFORMS = " ".join(f"manylinux_2_{minor}_x86_64" for minor in range(17, 900))
BAD = [
    ("root = a", 1, "before any section"),
    ("[mirror", 1, "']'"),
    ("[miror]", 1, "nearest is 'mirror'"),
    ("[mirror x]", 1, "takes no name"),
    ("[index]", 1, "needs a name"),
    ("[index a]\n[INDEX  a]", 2, "repeated; merge it into the one on line 1"),
    ("[mirror]\nupstrem = https://me:secret@a.example", 2, "nearest is 'upstream'"),
    ("[mirror]\nupstream: https://me:secret@a.example", 2, "key = value"),
    ("[mirror]\nkeep = 3", 2, "a key of [index]"),
    ("[mirror]\njobs = 1\nJobs = 2", 3, "already set on line 2"),
    ("[mirror]\nroot =", 2, "no value"),
    ("[mirror]\nroot = a\n  b", 3, "one value"),
    ('[mirror]\nroot = "a', 2, "quote"),
    ("[mirror]\nroot = \u201ca\u201d", 2, "curly"),
    ("[mirror]\nroot = https://me:secret@a.example", 2, "not a URL"),
    ("[mirror]\njobs = 0", 2, "from 1 to"),
    ("[mirror]\ntimeout = 1.5", 2, "whole number"),
    ("[mirror]\nretries = 99999999999999999999", 2, "limit"),
    *[(f"[mirror]\nrate_limit = {x}", 2, "such as 20M") for x in ("20", "20Mb", "9Mbit", "1,5M")],
    ("[mirror]\nplatforms = win32\n  linux_arm64", 3, "nearest is linux_aarch64"),
    ("[mirror]\nplatforms = windows_x86_64", 2, "nearest is win_amd64"),
    ("[mirror]\nplatforms =", 2, "no value"),
    ("[mirror]\npythons = 3.12.4", 2, "write 3.12"),
    *[(f"[mirror]\npythons = {x}", 2, "examples: 3.10") for x in ("3.1", "312", "3.12t")],
    (f"[index a]\nplatforms = {MANY_PLATFORMS}", 2, "limit of 4096"),
    ("[mirror]\nupstream = ftp://me:secret@a.example/", 2, "unsupported URL scheme"),
    ("[mirror]\nupstream = me:secret@a.example/simple", 2, "unsupported URL scheme"),
    ("[mirror]\nupstream = https://me:secret/x@a.example/", 2, "%2F"),
    ("[mirror]\nupstream = https://me:x@secret@a.example/", 2, "%40"),
    ("[mirror]\nupstream = https://a.example/?token=secret", 2, "'?'"),
    ("[mirror]\nupstream = file://wheels/here", 2, "file:///"),
    ("[mirror]\nproxy = gopher://me:secret@a.example", 2, "socks5"),
    ("[mirror]\npublic_url = https://me:secret@a.example", 2, "credentials"),
    ("[mirror]\nstate = public/state", 2, "would be served"),
    ("[mirror]\nroot = .", 2, "would be served"),
    ("[upstream a]\nprojects = a", 1, "needs the key 'url'"),
    ("[upstream a]\nurl = wheels", 1, "needs the key 'projects'"),
    ("[upstream a]\nurl = wheels\nprojects = a==1", 3, "wildcards"),
    ("[upstream https://me:secret@a.example]", 1, "not a URL"),
    ("[index a]\nsdists = maybe", 2, "yes or no"),
    ("[index a]\nkeep = 0", 2, "all, or"),
    ("[index a]\nstage = beta", 2, "experimental"),
    ("[index a]\naccelerator = tpu", 2, "rocm6.4"),
    ("[index a]\ncuda = 12.8\naccelerator = cpu", 3, "disagree"),
    ("[mirror]\nclient_key = a.key", 2, "client_cert"),
    ("[mirror]\nown = a b[c]", 2, "wildcards"),
    ("[index a]\ncuda = 13.x", 2, "such as 13.0"),
    ("[index " + "a" * 201 + "]", 1, "limit"),
    *[
        (f"[index {name}]", 1, "cannot be an index name")
        for name in ("/a", "a/", "a//b", "../a", "a/./b", ".a", "packages", "Browse/a")
        + ("a/index.html", "index.json.gz/a", "a\x1b", "a\\b", "a@1")
    ],
    ("[renames]\na = a", 2, "cycle"),
    ("[renames]\nx = y\na = b\nb = c\nc = B", 3, "cycle"),
    ("[renames]\na-b = c\na_b = d", 3, "repeated"),
    ("[renames]\na = b==1", 2, "a project's name"),
    ("[publish a]", 1, "needs the key 'to'"),
    ("[publish a]\nto = public/copy", 2, "inside root"),
    ("[publish a]\nto = .", 2, "holds root"),
    ("[publish a]\nto = state", 2, "holds state"),
    ("[publish a]\nto = s3://me:secret@bucket/whl", 2, "s3:bucket/path"),
]


@pytest.mark.parametrize("text, line, words", BAD)
def test_faults_have_a_place_and_a_cause(read, text, line, words):
    message = read(text)["error"]
    assert message.startswith(f"p.conf:{line}: ")
    assert words in message
    assert "secret" not in message


def test_state_cannot_reach_root_through_a_link(read, tmp_path):
    (tmp_path / "public").mkdir()
    (tmp_path / "link").symlink_to("public")
    assert "would be served" in read("[mirror]\nstate = link/state")["error"]
    assert read("[mirror]\nstate = public-state")["state"] == f"{tmp_path}/public-state"


def test_size_has_a_limit(read):
    assert "limit" in read("#" * 2**20 + "\n")["error"]


def test_the_search_for_the_config(tmp_path):
    (tmp_path / "pinwheel.conf").write_text("[index local]")
    (tmp_path / "etc").mkdir()
    (tmp_path / "etc/other.conf").write_bytes(codecs.BOM_UTF8)
    assert ask("config", None, cwd=tmp_path)["root"] == f"{tmp_path}/public"
    named = ask("config", None, cwd=tmp_path, PINWHEEL_CONFIG="etc/other.conf")
    assert named["root"] == f"{tmp_path}/etc/public"
    assert "gone.conf" in ask("config", None, cwd=tmp_path, PINWHEEL_CONFIG="gone.conf")["error"]


@pytest.mark.parametrize("page", ["configuration.md", "pinwheel.conf.5.scd"])
def test_the_manual_has_every_key(page):
    text = (SOURCE / "docs" / page).read_text().replace("\\_", "_")
    table = (SOURCE / "src/input/keys.c").read_text()
    keys = set(re.findall(r'\{[A-Z]+\("([a-z_]+)"', table)) | {"platforms", "pythons"}
    assert set(re.findall(r"(?m)^([a-z_]+) =", FULL)) <= keys
    assert {key for key in keys if not re.search(rf"[`*]{key}[`*]", text)} == set()


def test_a_bad_config_exits_2_and_touches_nothing(mirror, upstream):
    mirror.pin("a", sdist="yes")
    done = mirror.sync(code=2)
    line = mirror.config.read_text().splitlines().index("sdist = yes") + 1
    assert f"error: {mirror.config}:{line}: unknown key 'sdist'" in done.stderr
    assert "'sdists'" in done.stderr
    assert sorted(path.name for path in mirror.folder.iterdir()) == ["pins", "pinwheel.conf"]
    assert not upstream.asked(".")


def test_a_fault_cannot_send_escapes_to_the_terminal(mirror):
    mirror.pin("a", stage="\x1b[2J")
    stderr = mirror.sync(code=2).stderr
    assert "stage" in stderr
    assert "\x1b" not in stderr


def test_folder_upstreams_start_at_the_config_or_for_the_option_at_the_shell(mirror, tmp_path):
    wheel("a", "1").save(mirror.folder / "my wheels")
    wheel("a", "2").save(tmp_path / "my wheels")
    mirror.settings["upstream"] = "my wheels"
    mirror.pin("a")
    mirror.sync(cwd=tmp_path)
    assert mirror.releases() == {"a==1"}
    mirror.sync("--upstream", "my wheels", cwd=tmp_path)
    assert mirror.releases() == {"a==1", "a==2"}
    refused = mirror.sync("--upstream", "ftp://me:secret@127.0.0.1/", code=2).stderr
    assert "unsupported URL scheme" in refused
    assert "secret" not in refused
