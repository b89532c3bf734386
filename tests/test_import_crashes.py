"""A kill or a failed write at any step of an import in place leaves every URL answering.
By default it tries the steps that link or stage a file, and every fifth other;
PINWHEEL_EVERY_STEP=1 tries them all."""

import os
import re
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import unquote, urljoin

import pytest
from harness import invariants
from harness.mirror import INDEX, Mirror
from harness.old_tree import write_index
from harness.wheels import wheel
from test_crashes import NEEDS_ROOM, clone, list_steps, memory, outcome, run_traced, strace  # noqa: F401

STRIDE = 1 if "PINWHEEL_EVERY_STEP" in os.environ else 5
LIB, APP = wheel("lib", "1"), wheel("app", "1", ["lib"])


def arguments(mirror):
    return ["import", INDEX, mirror.root / INDEX]


def assert_served(mirror):
    """Whoever wrote a page, its links lead to the right bytes, and so do the old URLs."""
    files = invariants.read_files(mirror.root)
    for dist in (LIB, APP):
        page = f"{INDEX}/{dist.project}/"
        assert f'href="{dist.project}/"' in files[f"{INDEX}/index.html"].decode()
        (href,) = re.findall(r'href="([^"#]+)#sha256=', files[f"{page}index.html"].decode())
        assert files[unquote(urljoin(page, href))] == files[f"{INDEX}/{dist.filename}"] == dist.data
    for form in invariants.FORMS[1:]:
        invariants.View(files, INDEX, form)


def is_of_a_file(step):
    return step.call == "linkat" or step.path.startswith("state/import")


def strike(mirror, step, fault):
    code = "ENOSPC" if step.call.startswith(NEEDS_ROOM) else "EIO"
    action = "signal=KILL" if fault == "kill" else f"error={code}"
    options = ["-P", mirror.folder / step.path, "-e", f"trace={step.call}"]
    options += ["--seccomp-bpf"] * (fault == "fail")
    options += ["-e", f"inject={step.call}:{action}:when={step.number}"]
    done, log = run_traced(mirror, arguments(mirror), *options)
    if fault == "kill":
        assert done.returncode == -signal.SIGKILL, "it was never reached"
    else:
        assert "(INJECTED)" in log, "it was never reached"
        assert done.returncode == (1 if "error: " in done.stderr else 0), done.stderr


@pytest.mark.usefixtures("strace")
@pytest.mark.parametrize("fault", ["kill", "fail"])
def test_a_fault_at_any_step_of_a_takeover(memory, fault):  # noqa: F811
    prepared = Mirror(memory / "prepared", None)
    prepared.settings["own"] = "*"
    prepared.indexes[INDEX] = {}
    # The pool has one of the two files already, so the old copy is joined with it.
    prepared.indexes["other"] = {}
    prepared.settings["upstream"] = memory
    prepared.run("add", "other", LIB.save(memory))
    old_pages = invariants.read_files(write_index(prepared.root / INDEX, [LIB, APP]))
    undisturbed = clone(prepared, memory / "undisturbed")
    steps = list_steps(undisturbed, arguments(undisturbed))
    expected = outcome(undisturbed)

    def attempt(number, step):
        mirror = clone(prepared, memory / str(number))
        try:
            strike(mirror, step, fault)
            assert_served(mirror)
            mirror.run(*arguments(mirror))
            assert outcome(mirror) == expected
            for dist in (LIB, APP):
                old_path = mirror.root / INDEX / dist.filename
                assert mirror.links()[dist.filename].path.samefile(old_path)
                page = f"{dist.project}/index.html"
                saved = mirror.state / "replaced-pages" / INDEX / page
                assert saved.read_bytes() == old_pages[page]
            assert all("replaced-pages" in name for name in invariants.temporary_files(mirror))
        except AssertionError as error:
            return f"{step}: {error}"
        finally:
            shutil.rmtree(mirror.folder)
        return None

    with ThreadPoolExecutor(len(os.sched_getaffinity(0)) + 1) as threads:
        tried = [s for n, s in enumerate(steps) if n % STRIDE == 0 or is_of_a_file(s)]
        failures = [text for text in threads.map(attempt, range(len(tried)), tried) if text]
    print(f"{len(tried)} of {len(steps)} steps")
    assert {"linkat", "fsync"} <= {step.call for step in steps}
    assert not failures, "\n".join(failures)
