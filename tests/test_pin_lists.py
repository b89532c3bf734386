"""Pin lists: pip's format, PyTorch's form, and lines that fail alone."""

import pytest
from harness.wheels import X86
from probe import ask

HASH = "sha256:" + "ab" * 32
OTHER_HASH = "sha256:" + "cd" * 32
CLEAN = f"""\
# CUDA 13.0
nvidia-cublas==13.0.0.19; platform_system == 'Linux'
cuda-toolkit[nvrtc, cudart] >= 13, < 14
six==1.17.0 \\
    --hash={HASH} \\
    --hash {OTHER_HASH}
"""


@pytest.fixture
def read(tmp_path):
    def read(text, files=None, **env):
        for name, content in {"p.txt": text, **(files or {})}.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(
                content if isinstance(content, bytes) else content.encode()
            )
        return ask("pins", str(tmp_path / "p.txt"), str(tmp_path), **env)

    return read


def placed(pins):
    return [f"{pin['place']} {pin['text']}" for pin in pins]


def test_pips_format(read):
    found = read(CLEAN)
    assert placed(found["pins"]) == [
        'p.txt:2 nvidia-cublas==13.0.0.19; platform_system == "Linux"',
        "p.txt:3 cuda-toolkit[cudart,nvrtc]>=13,<14",
        "p.txt:4 six==1.17.0",
    ]
    assert [pin["hashes"] for pin in found["pins"]] == [[], [], [HASH, OTHER_HASH]]
    assert (found["problems"], found["pre"]) == ([], False)


SAVED = {
    "bom": lambda text: "\ufeff" + text,
    "joined files, each with a bom": lambda text: text.replace("six", "\ufeffsix"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no final newline": str.rstrip,
    "no-break spaces": lambda text: text.replace(" ", "\u00a0"),
    "tabs": lambda text: text.replace(" ", "\t"),
    "blanks at both ends": lambda text: text.replace("\n", " \n  "),
    "case": lambda text: text.replace("nvidia-", "NVIDIA_").replace(HASH, HASH.upper()),
    "quotes": lambda text: text.replace("cuda-toolkit", '"cuda-toolkit').replace("14", '14",'),
    "empty marker": lambda text: text.replace("14", "14;"),
    "last line continued": lambda text: text.rstrip() + " \\",
}


@pytest.mark.parametrize("way", SAVED)
def test_as_people_save_it(read, way):
    assert SAVED[way](CLEAN) != CLEAN
    found, clean = read(SAVED[way](CLEAN)), read(CLEAN)
    assert placed(found["pins"]) == placed(clean["pins"])
    assert (found["pins"][2]["hashes"], found["problems"]) == ([HASH, OTHER_HASH], [])


@pytest.mark.parametrize("data, line", [(CLEAN.encode("utf-16"), 1), (b"a==1\n# caf\xe9", 2)])
def test_other_encodings(read, data, line):
    message = f"error: p.txt:{line}: this is not UTF-8 text; save the file as UTF-8"
    assert (read(data)["problems"], read(data)["pins"]) == ([message], [])


@pytest.mark.parametrize(
    "text, lines",
    [
        ("a==1; os_name == 'nt' | b==2", (1, 1)),
        ("a==1; os_name == 'nt'|b==2|", (1, 1)),
        ("a==1; os_name == 'nt' |\nb==2", (1, 2)),
        ("a==1; os_name == 'nt'\n  | b==2", (1, 2)),
        ("a==1; os_name == 'nt' | \\\n  b==2", (1, 2)),
        ('"a==1; os_name == \'nt\' | "\n"b==2"', (1, 2)),
    ],
)
def test_pytorchs_form(read, text, lines):
    found = read(text)
    assert placed(found["pins"]) == [
        f'p.txt:{lines[0]} a==1; os_name == "nt"',
        f"p.txt:{lines[1]} b==2",
    ]
    assert found["problems"] == []


def test_one_bad_part_fails_alone(read):
    found = read("a==1 | b; os_name == 'nt | c; os_name == 'nt' | ./x | d")
    assert [pin["text"][0] for pin in found["pins"]] == ["a", "c", "d"]
    assert [problem[:15] for problem in found["problems"]] == ["error: p.txt:1:"] * 2


def test_a_bar_in_a_marker_separates_nothing(read):
    assert placed(read("a; os_name in 'nt|posix'")["pins"]) == ['p.txt:1 a; os_name in "nt|posix"']


@pytest.mark.parametrize(
    "line, words",
    [
        ("x=1", "expected an operator such as =="),
        ("x 1.0", "expected an operator such as =="),
        ("x==", "a version after '=='"),
        ("x==1#note", "found '1#note'"),
        ("x>=1.*", "'.*' can only follow"),
        ("x; platform == 'a'", "marker variable"),
        ("x; os_name == \u201cnt\u201d", "in quotes"),
        ("x; " + "(" * 101 + "os_name == 'nt'" + ")" * 101, "limit"),
        ("x==${UNSET}", "does not set"),
        ("-e git+https://me:secret@git.example/x.git", "editable"),
        ("x @ https://me:secret@files.example/x.whl", "a URL or a path"),
        ("https://me:secret@files.example/x.whl", "a URL or a path"),
        ("x==1 https://me:secret@files.example/x.whl", "a URL or a path"),
        ("x; https://me:secret@files.example/x.whl", "marker variable"),
        (".", "a URL or a path"),
        ("x-1-py3-none-any.whl", "a URL or a path"),
        ("-r gone.txt", "cannot read gone.txt"),
        ("-r .", "cannot read"),
        ("-r", "needs a value"),
        ("-r 'x", "left open"),
        ("-r p.txt", "cycle"),
        ("-c https://me:secret@lists.example/c.txt", "not fetched"),
        ("--indx-url=https://me:secret@index.example/", "nearest is --index-url"),
        ("--no", "unknown option"),
        ("--pre x", "its own line"),
        ("x==1 --hash=sha256:abc", "64 hexadecimal digits"),
        ("x==1 --hash=md5:" + "ab" * 16, "sha256"),
    ],
)
def test_a_bad_line_fails_alone(read, line, words):
    found = read(f"a==1\n{line}\nb==2\n")
    assert placed(found["pins"]) == ["p.txt:1 a==1", "p.txt:3 b==2"]
    [problem] = found["problems"]
    assert problem.startswith("error: p.txt:2: ")
    assert words in problem
    assert "secret" not in str(found)


@pytest.mark.parametrize(
    "line, option",
    [
        ("-i https://me:secret@index.example/", "--index-url"),
        ("--extra-index=https://secret@index.example/", "--extra-index-url"),
        ("-fhttps://me:secret/1@index.example/", "--find-links"),
        ("--only-binary :all:", "--only-binary"),
        ("--require-hashes", "--require-hashes"),
        (f"  --hash={HASH}", "--hash"),
        ("b --pre  # from https://me:secret@index.example/", "--pre"),
    ],
)
def test_ignored_options_warn(read, line, option):
    found = read(f"a==1\n{line}")
    [problem] = found["problems"]
    assert problem.startswith(f"warning: p.txt:2: {option} is ignored")
    assert not found["pre"]
    assert "secret" not in str(found)


def test_a_backslash_after_a_comment_joins_as_for_pip_and_warns(read):
    found = read("a # one \\\nb\n# two \\\nc")
    assert placed(found["pins"]) == ["p.txt:1 a", "p.txt:4 c"]
    assert [problem[:24] for problem in found["problems"]] == ["warning: p.txt:1: the \\ "]


def test_environment_variables(read):
    found = read("a==${V}\n-r ${DIR}/x.txt", {"d/x.txt": "b==${V}.${V}"}, V="1", DIR="d")
    assert placed(found["pins"]) == ["p.txt:1 a==1", "d/x.txt:1 b==1.1"]


@pytest.mark.parametrize("form", ["-r {}", "-r{}", "--requirement {}", "--requirement={}"])
def test_includes_and_constraints(read, form):
    files = {"sub dir/x.txt": "b # why\n-c ../c.txt\n--pre", "c.txt": "# caps\nb<2\n-r r.txt\nd[x]"}
    found = read("# top\na\n" + form.format("'sub dir/x.txt'") + "\n\nz", {**files, "r.txt": "r"})
    assert placed(found["pins"]) == ["p.txt:2 a", "sub dir/x.txt:1 b", "r.txt:1 r", "p.txt:5 z"]
    assert placed(found["constraints"]) == ["c.txt:2 b<2"]
    assert found["lines"] == ["# top", "a", "b", "r", "-c ../c.txt", "--pre", "", "z"]
    assert found["problems"] == ["error: c.txt:4: a constraint cannot have extras: d[x]"]
    assert found["pre"]


def test_markers_and_comments_are_kept_as_written(read):
    a, b = read("a ;os_name=='nt' | b |  # both")["pins"]
    assert (a["marker"], a["comment"]) == ("os_name=='nt'", None)
    assert (b["marker"], b["comment"]) == (None, "# both")


def test_a_file_that_is_included_many_times_is_read_once(read):
    files = {f"{n}.txt": f"-r {n + 1}.txt\n" * 10 for n in range(1, 50)}
    found = read("-r 1.txt", {**files, "50.txt": "a"})
    assert (placed(found["pins"]), found["problems"]) == (["50.txt:1 a"], [])


def test_depth_has_a_limit(read):
    found = read("-r 1.txt\na", {f"{n}.txt": f"-r {n + 1}.txt" for n in range(1, 60)})
    assert found["problems"] == ["error: 50.txt:1: -r and -c nest deeper than the limit of 50"]
    assert placed(found["pins"]) == ["p.txt:2 a"]


def test_inclusion_through_links_has_a_limit(read, tmp_path):
    for name in "xy":
        (tmp_path / name).symlink_to(".")
    assert "limit of 10000 files" in read("-r x/p.txt\n-r y/p.txt")["problems"][-1]


def test_size_has_a_limit(read, tmp_path):
    with open(tmp_path / "large.txt", "wb") as large:
        large.truncate(64 * 2**20)
    found = read("-r large.txt\na")
    assert "limit of 64 MiB" in found["problems"][0]
    assert placed(found["pins"]) == ["p.txt:2 a"]


@pytest.mark.parametrize("text", ["", "\ufeff", "# nothing yet\n\n"])
def test_an_empty_list_is_a_warning(read, text):
    [problem] = read(text)["problems"]
    assert problem.startswith("warning: p.txt is empty")


def test_a_missing_list_is_an_error(tmp_path):
    found = ask("pins", str(tmp_path / "gone.txt"), str(tmp_path))
    assert found["problems"] == ["error: cannot read gone.txt: No such file or directory"]


def test_sync_publishes_the_pins_around_a_bad_one(mirror, upstream):
    for name in "abc":
        upstream.add(name, "1")
    mirror.write("pins/more.txt", "\ufeffC==1\r")
    mirror.pin("a==1 | x=\x1b[2J | b==1", f"-i {upstream.url}elsewhere/", "-r more.txt")
    stderr = mirror.sync(code=1).stderr
    assert mirror.releases() == {"a==1", "b==1", "c==1"}
    assert "pins/nightly-cu130.txt:1: cannot read" in stderr
    assert "pins/nightly-cu130.txt:2: --index-url is ignored" in stderr
    assert "\x1b" not in stderr
    assert not upstream.asked("elsewhere")


def test_sync_never_fetches_a_list_or_keeps_its_credentials(mirror, upstream):
    url = upstream.url.replace("://", "://me:secret@")
    mirror.pin(f"-r {url}list.txt", f"x @ {url}list.whl", f"--extra-index-url {url}")
    done = mirror.sync(code=1)
    assert not upstream.asked("list")
    assert "secret" not in done.stdout + done.stderr
    written = [path for top in (mirror.state, mirror.root) for path in top.rglob("*")]
    assert written
    assert [path for path in written if path.is_file() and b"secret" in path.read_bytes()] == []


@pytest.mark.parametrize(
    "content, code, words",
    [(b"", 0, "empty"), ("a".encode("utf-16"), 1, "UTF-8"), (None, 1, "No such file")],
)
def test_a_list_that_is_empty_or_lost_removes_nothing(mirror, upstream, content, code, words):
    upstream.add("a", "1")
    upstream.add("a", "2")
    mirror.pin("a==1", "a==2", keep=1)
    mirror.sync()
    path = mirror.folder / "pins/nightly-cu130.txt"
    path.unlink()
    if content is not None:
        path.write_bytes(content)
    assert words in mirror.sync(code=code).stderr
    assert mirror.releases() == {"a==1", "a==2"}


def test_sync_obeys_hashes_constraints_and_pre(mirror, upstream):
    listed = upstream.add("a", "1")
    upstream.add("a", "1", tag=X86)
    for name, version in [("b", "1"), ("b", "2"), ("c", "1"), ("c", "2rc1"), ("unused", "1")]:
        upstream.add(name, version)
    mirror.write("pins/caps.txt", "b<2", "unused==1")
    mirror.pin(f"a==1 --hash=sha256:{listed.sha256}", "b", "c", "-c caps.txt", "--pre")
    mirror.sync()
    assert mirror.releases() == {"a==1", "b==1", "c==2rc1"}
    assert [name for name in mirror.links() if name.startswith("a-")] == [listed.filename]
