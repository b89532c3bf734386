"""Kills and failed calls while wheels come in from a folder, and while releases are taken back.

By default the steps in the incoming folder are struck, each flush of the database, and a sample
of the rest. PINWHEEL_EVERY_STEP=1 strikes all of them.
"""

import os
import shutil

import pytest
from harness import invariants
from harness.mirror import INDEX, Mirror
from harness.wheels import wheel
from test_crashes import clone, list_steps, memory, outcome, strace, strike  # noqa: F401

DROPPED = {
    "taken": wheel("torch", "1", ["lib"]),
    "waiting": wheel("torchvision", "1", ["torch==2"]),
    "refused": wheel("torchaudio", "1", ["lib==9"]),
}


def prepare_incoming(mirror):
    """The wheel that is taken replaces a published one."""
    mirror.indexes[INDEX] = {"incoming": "in", "replace": "yes"}
    mirror.run("add", INDEX, wheel("torch", "1").save(mirror.folder.parent))
    for dist in DROPPED.values():
        dist.save(mirror.folder / "in")
    return ["sync"]


def publish_a_chain(mirror):
    mirror.indexes[INDEX] = {}
    chain = [wheel("torch", "1", ["lib"]), wheel("torchvision", "1", ["torch"])]
    mirror.run("add", INDEX, *(dist.save(mirror.folder.parent) for dist in chain))


def prepare_yank(mirror):
    publish_a_chain(mirror)
    return ["yank", INDEX, "lib", "--dependents"]


def prepare_remove(mirror):
    publish_a_chain(mirror)
    return ["remove", INDEX, "lib", "--dependents"]


def prepare_rollback_to_empty(mirror):
    publish_a_chain(mirror)
    return ["rollback", INDEX, 0]


def choose(steps):
    """The file of reasons is written under a random name, which no other run would meet."""
    steps = [step for step in steps if ".reason." not in step.path]
    return [
        step
        for number, step in enumerate(steps)
        if "PINWHEEL_EVERY_STEP" in os.environ
        or step.path.startswith("in/")
        or (step.call, step.path) == ("fdatasync", "state/pinwheel.db-wal")
        or number % 23 == 0
    ]


def assert_no_dropped_wheel_is_lost(mirror):
    folder = mirror.folder / "in"
    taken, waiting, refused = (folder / dist.filename for dist in DROPPED.values())
    stored = (taken.name, DROPPED["taken"].sha256, False)
    assert taken.exists() or stored in invariants.rows_in_database(mirror, INDEX)
    assert waiting.exists()
    assert refused.exists() or (folder / "refused" / f"{refused.name}.reason").read_text()
    assert {path.name for path in folder.glob("refused/*.whl")} <= {refused.name}
    assert refused.exists() or (folder / "refused" / refused.name).exists()


@pytest.mark.parametrize("fault", ["kill", "fail"])
@pytest.mark.parametrize(
    "prepare", [prepare_incoming, prepare_yank, prepare_remove, prepare_rollback_to_empty]
)
def test_a_fault_at_any_step_loses_nothing(strace, memory, upstream, prepare, fault):  # noqa: F811
    upstream.add("lib", "1")
    prepared = Mirror(memory / "prepared", upstream.url)
    prepared.settings["own"] = "torch*"
    args = prepare(prepared)
    is_intake = prepare is prepare_incoming
    # A staged copy is named after the wheel's path, so each run takes place in the same folder.
    undisturbed = clone(prepared, memory / "copy")
    steps = choose(list_steps(undisturbed, args, code=int(is_intake)))
    expected = outcome(undisturbed)

    assert steps
    for step in steps:
        print(step)
        shutil.rmtree(memory / "copy")
        mirror = clone(prepared, memory / "copy")
        assert strike(mirror, args, step, fault)
        if is_intake:
            assert_no_dropped_wheel_is_lost(mirror)
        again = mirror.run(*args, code=None)
        assert outcome(mirror) == expected, again.stderr
        assert not invariants.temporary_files(mirror)
        if is_intake:
            assert_no_dropped_wheel_is_lost(mirror)
            left = [path.name for path in mirror.folder.glob("in/*.whl")]
            assert left == [DROPPED["waiting"].filename]
