"""yank and remove of single files, several releases and dependents; rollback to nothing."""

import pytest
from harness.clients import pip_install, uv_install, uv_resolve
from harness.mirror import INDEX
from harness.wheels import WIN, X86, wheel

STABLE = "stable/cu130"
CUDNN = "nvidia-cudnn-cu13"
WINDOWS_TORCH = f"torch-2+cu130-{WIN}.whl"


@pytest.fixture(autouse=True)
def two_nights(mirror, upstream):
    """Night 2 has a bad cuDNN, which it asks for through an alias. torchdata takes any torch."""
    mirror.settings.update(own="torch*", platforms="linux_x86_64, win_amd64", pythons="3.11, 3.12")
    mirror.indexes = {INDEX: {}, STABLE: {}}
    wheels = [wheel("torchdata", "1", ["torch"])]
    for night in "12":
        upstream.add("nvidia-cudnn", night)
        wheels.append(wheel("torch", f"{night}+cu130", [f"{CUDNN}=={night}"], tag=X86))
        wheels.append(wheel("torch", f"{night}+cu130", tag=WIN))
        wheels += [wheel("torchvision", night, [f"torch=={night}"], tag=tag) for tag in (X86, WIN)]
    mirror.run("add", INDEX, *(dist.save(mirror.folder / "dist") for dist in wheels))


def yanked(mirror, index=INDEX):
    sql = "SELECT filename, yank_reason FROM index_files WHERE yanked AND index_name = ?"
    return dict(mirror.query(sql, index))


def on_windows(mirror, requirement):
    return uv_resolve(mirror.url(), [requirement], "windows", "3.12")


NEEDS_CUDNN_2 = {
    "nvidia_cudnn-2-py3-none-any.whl",
    "nvidia_cudnn_cu13-2-py3-none-any.whl",
    f"torch-2+cu130-{X86}.whl",
    f"torchvision-2-{X86}.whl",
}


@pytest.mark.parametrize("was_yanked_alone", [False, True])
def test_a_yank_with_dependents_steers_every_install_to_the_night_before(mirror, was_yanked_alone):
    if was_yanked_alone:
        assert "[uninstallable]" in mirror.run("yank", INDEX, f"{CUDNN}==2").stderr
    done = mirror.run("yank", INDEX, f"{CUDNN}==2", "--dependents", "--reason", "bad")
    assert "torch 2+cu130 (1 of 2 files): bad" in done.stdout
    assert yanked(mirror) == dict.fromkeys(NEEDS_CUDNN_2, "bad")
    assert not mirror.json("status")["problems"]
    assert not mirror.json("sync")["problems"]
    for install in pip_install, uv_install:
        assert {"torch==1+cu130", "torchvision==1"} < install(mirror.url(), "torchvision")
    assert on_windows(mirror, "torchvision") == {"torch==2+cu130", "torchvision==2"}


def test_undo_lifts_the_dependents_but_no_yank_with_another_reason(mirror):
    mirror.run("yank", INDEX, f"torchvision-2-{X86}.whl", "--reason", "other")
    mirror.run("yank", INDEX, "torchdata", "--reason", "bad")
    before = yanked(mirror)
    mirror.run("yank", INDEX, "nvidia-cudnn==2", "--dependents", "--reason", "bad")
    assert yanked(mirror).items() > before.items()
    mirror.run("yank", INDEX, "nvidia-cudnn==2", "--dependents", "--undo")
    assert yanked(mirror) == before


@pytest.mark.parametrize("index", [INDEX, "nightly/*"])
@pytest.mark.parametrize("command", ["yank", "remove"])
def test_several_releases_are_one_change_and_leave_no_choice_together(mirror, command, index):
    mirror.run(command, index, "torch==1", "torch==2", "torch==2", "--dependents")
    assert len(mirror.query("SELECT * FROM index_snapshots")) == 2
    assert all(name.startswith("nvidia") for name in mirror.links().keys() - yanked(mirror).keys())


@pytest.mark.parametrize("command", ["yank", "remove"])
def test_one_wrong_name_changes_nothing(mirror, command):
    done = mirror.run(command, INDEX, "torchdata", WINDOWS_TORCH.replace("64", "46"), code=2)
    assert f"nearest: {WINDOWS_TORCH}" in done.stderr
    assert len(mirror.query("SELECT * FROM index_snapshots")) == 1


@pytest.mark.parametrize("form", ["{}", "dist/{}", "https://x.example/packages/{}#sha256=ab"])
def test_a_yank_of_one_file_leaves_the_rest_of_its_release(mirror, form):
    name = WINDOWS_TORCH.replace("+", "%2B") if "#" in form else WINDOWS_TORCH
    mirror.run("yank", INDEX, form.format(name))
    assert list(yanked(mirror)) == [WINDOWS_TORCH]
    assert "partly yanked" in mirror.run("list", INDEX).stdout
    assert on_windows(mirror, "torch") == {"torch==1+cu130"}


def test_only_the_yank_of_a_whole_release_covers_later_files(mirror):
    def add(version, tag):
        mirror.run("add", INDEX, wheel("torchaudio", version, tag=tag).save(mirror.folder))

    for version in "123":
        add(version, X86)
        add(version, WIN)
    mirror.run("yank", INDEX, f"torchaudio-1-{X86}.whl", f"torchaudio-2-{X86}.whl", "torchaudio==3")
    mirror.run("remove", INDEX, "torchaudio>=2")
    for version in "123":
        add(version, "cp312-abi3-linux_x86_64")
    assert sorted(yanked(mirror)) == [
        f"torchaudio-1-{X86}.whl",
        "torchaudio-3-cp312-abi3-linux_x86_64.whl",
    ]


def test_remove_says_what_needs_the_release_and_takes_dependents_when_told(mirror):
    before = mirror.links().keys()
    refusal = mirror.run("remove", INDEX, "nvidia-cudnn==2", code=1).stderr
    assert f"torch 2+cu130 needs {CUDNN}==2, and gets {CUDNN} 2" in refusal
    assert "--dependents" in refusal
    assert "has nothing" not in refusal
    mirror.run("remove", INDEX, "nvidia-cudnn==2", "--dependents")
    assert before - mirror.links().keys() == NEEDS_CUDNN_2
    assert {problem["code"] for problem in mirror.json("status")["problems"]} == {"incomplete"}


def test_dependents_never_include_what_a_pin_needs(mirror):
    mirror.pin("torchvision==2")
    done = mirror.run("remove", INDEX, "nvidia-cudnn==2", "--dependents", code=1)
    assert "the pin torchvision==2" in done.stderr


def test_one_file_of_a_pinned_release_goes_only_if_no_sync_would_bring_it_back(mirror, upstream):
    for tag in X86, WIN:
        upstream.add("nvidia-nccl", "1", tag=tag)
    mirror.pin("nvidia-nccl-cu13==1", "torchvision")
    mirror.sync()
    mirror.run("remove", INDEX, f"torchvision-2-{WIN}.whl")
    mirror.run("remove", INDEX, f"nvidia_nccl-1-{WIN}.whl", code=1)
    mirror.settings["platforms"] = "linux_x86_64"
    mirror.run("remove", INDEX, f"nvidia_nccl-1-{WIN}.whl")
    assert not mirror.json("sync")["indexes"][0]["added"]
    assert pip_install(mirror.url(), "nvidia-nccl-cu13") == {
        "nvidia-nccl-cu13==1",
        "nvidia-nccl==1",
    }


@pytest.mark.parametrize("args", [(STABLE, 0), (f"{STABLE}@0",), ("stable/*", 0)])
def test_a_first_promotion_is_rolled_back_to_nothing(mirror, args):
    mirror.run("promote", INDEX, STABLE, "torchvision==2")
    promoted = mirror.links(STABLE)
    assert f"rollback {STABLE} 0" in mirror.run("rollback", STABLE, code=2).stderr
    mirror.run("rollback", *args)
    mirror.sync()
    assert not mirror.links(STABLE)
    assert uv_install(mirror.url(STABLE), "torch", check=False) is None
    mirror.run("verify")
    mirror.run("rollback", STABLE)
    assert mirror.links(STABLE) == promoted
