"""Runs the walkthroughs in one shell, in their order, and compares the output that they show.

In a `console` block, "$ " starts a command and "> " goes on with it. The other lines are what it
prints. There "…" stands for any text, or on a line of its own for any lines.
"""

import functools
import os
import re
import subprocess
import sys
import threading
from dataclasses import dataclass
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from harness import cuda
from harness.clients import UV, client_environment
from harness.mirror import PINWHEEL, SOURCE, cron_environment
from harness.upstream import Upstream

FOLDER = SOURCE / "docs/walkthroughs"
PAGES = re.findall(r"^\d\. \[.*?\]\((.*?)\)", (FOLDER / "README.md").read_text(), re.M)
MARK = "--- exit code"


@dataclass
class Step:
    page: str
    command: str
    shown: str = ""
    printed: str | None = None
    code: int | None = None


def read_steps(page):
    steps = []
    for block in re.findall(r"^```console\n(.*?)^```", (FOLDER / page).read_text(), re.M | re.S):
        for line in block.splitlines():
            if line.startswith("$ "):
                steps.append(Step(page, line[2:]))
            elif line.startswith(">") and not steps[-1].shown:
                steps[-1].command += "\n" + line[2:]
            else:
                steps[-1].shown += line + "\n"
    return steps


def squeeze(text):
    """A column's width depends on what "…" hides."""
    return "".join(" ".join(line.split()) + "\n" for line in text.splitlines() if line.strip())


def matches(shown, printed):
    patterns = [
        r"(?:.*\n)*" if line == "…" else re.escape(line).replace("…", ".*") + "\n"
        for line in squeeze(shown).splitlines()
    ]
    return bool(re.fullmatch("".join(patterns), squeeze(printed)))


def make_script(steps, places):
    # Each mark hands the exit code on, for a following `echo $?`.
    mark = f'code=$?; echo "{MARK} $code"; (exit $code)'
    script = "".join(f"{step.command}\n{mark}\n" for step in steps)
    for example, real in places.items():
        script = script.replace(example, real)
    assert set(re.findall(r"https?://([^/:]*)", script)) == {"127.0.0.1"}
    return f'pip() {{ "{sys.executable}" -m pip "$@"; }}\nuv() {{ "{UV}" "$@"; }}\n{script}'


def run_script(script, folder):
    environment = {
        **cron_environment(**client_environment()),
        "PATH": os.pathsep.join([str(Path(PINWHEEL).parent), os.environ["PATH"]]),
        "HOME": str(folder),
        "SUDO_USER": "ana",
        "PIP_ROOT_USER_ACTION": "ignore",
        "PIP_BREAK_SYSTEM_PACKAGES": "1",  # Debian's pip refuses even a dry run
        "PYTHONUNBUFFERED": "1",
        "UV_PYTHON": sys.executable,
        "UV_LINK_MODE": "copy",
    }
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    done = subprocess.run(["bash", "-c", script], cwd=folder, env=environment, timeout=900, **pipes)
    return done.stdout.decode()


@pytest.fixture(scope="module")
def steps(tmp_path_factory):
    folder = tmp_path_factory.mktemp("walkthroughs")
    steps = [step for page in PAGES for step in read_steps(page)]
    upstream = Upstream()
    cuda.stock(upstream)
    handler = functools.partial(SimpleHTTPRequestHandler, directory=folder / "public")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        places = {
            "https://index.example/simple/": upstream.url,
            "https://wheels.example.org/": f"http://127.0.0.1:{site.server_port}/",
            "/usr/local/share/doc/pinwheel/examples": f'"{SOURCE}/config"',
        }
        output = run_script(make_script(steps, places), folder)
        site.shutdown()
    upstream.close()
    results = re.findall(rf"(.*?){MARK} (\d+)\n", output, re.S)
    for step, (printed, code) in zip(steps, results, strict=True):
        step.printed, step.code = printed, int(code)
    return steps


@pytest.mark.parametrize("page", PAGES)
def test_commands_print_what_the_page_shows(steps, page):
    own = [step for step in steps if step.page == page]
    assert own
    for step, following in zip(own, [*own[1:], None], strict=True):
        report = f"$ {step.command}\n{step.printed}\n{page} shows:\n{step.shown}"
        assert matches(step.shown, step.printed), report
        if not (following and following.command == "echo $?"):
            assert (step.code != 0) == ("error:" in step.shown.lower()), report


def test_every_walkthrough_is_run():
    assert sorted(PAGES) == sorted({path.name for path in FOLDER.glob("*.md")} - {"README.md"})


def test_output_that_differs_is_noticed():
    assert matches("a …s\n…\nz\n", "a  2 files\nb\nc\nz\n")
    assert not matches("a …\nz\n", "a 2\nb\nz\n")
    assert not matches("", "warning: unexpected\n")
