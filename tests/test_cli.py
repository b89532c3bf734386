"""The command line itself."""

import json
import subprocess

import pytest
from harness import cuda
from harness.mirror import PINWHEEL, cron_environment


def run(folder, *args, code=0, **environment):
    options = {"cwd": folder, "env": cron_environment(**environment), "text": True}
    done = subprocess.run([PINWHEEL, *args], capture_output=True, **options)
    assert done.returncode == code, done.stderr
    return done


def test_init_gives_a_mirror_that_syncs(tmp_path, upstream):
    cuda.stock(upstream)
    run(tmp_path, "init", "new")
    run(tmp_path / "new", "sync", "--strict", "--upstream", upstream.url)
    assert (tmp_path / "new/public/nightly/cu130/nvidia-cuda-nvrtc-cu13/index.html").exists()
    config = str(tmp_path / "new/pinwheel.conf")
    assert "nightly/cu130" in run("/", "status", PINWHEEL_CONFIG=config).stdout
    assert "nvidia-nvtx" in run("/", "list", "nightly/cu130/", "-c", config).stdout


def test_init_overwrites_nothing(tmp_path):
    (tmp_path / "pinwheel.conf").write_text("mine")
    assert "exists already" in run(tmp_path, "init", code=2).stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    "args, message",
    [
        ([], "no command"),
        (["snyc"], "nearest: sync"),
        (["sync", "--dryrun"], "sync has no option --dryrun"),
        (["serve"], "`pinwheel --help` lists them"),
        (["sync", "--dryrun"], "nearest: --dry-run"),
        (["sync", "--wait", "soon"], "--wait: "),
        (["sync", "stable/*"], "matches 'stable/*'"),
        (["--upstream", "x", "status"], "`pinwheel status --help` lists the options"),
        (["sync", "nightly/cu13"], "nearest: nightly/cu130"),
        (["why", "nightly/cu130"], "too few arguments"),
        (["status", "more"], "too many arguments"),
        (["gc", "--older-than", "soon"], "soon"),
        (["list", "nightly/cu130", "--format", "csv"], "one of table, requirements"),
    ],
)
def test_bad_usage_exits_2_and_touches_nothing(mirror, args, message):
    mirror.pin("a")
    done = mirror.run(*args, code=2)
    assert done.stderr.startswith("error:") and message in done.stderr and not done.stdout
    document = json.loads(mirror.run("--json", *args, code=2).stdout)
    assert document["exit_code"] == 2 and message in document["problems"][0]["message"]
    assert not mirror.state.exists() and not mirror.root.exists()


def test_text_keeps_its_characters_under_crons_locale(mirror, upstream):
    dist = upstream.add("a", "1")
    mirror.pin("a")
    mirror.sync()
    mirror.run("yank", "nightly/cu130", "a", "--reason", "défaut ✗")
    assert mirror.links()[dist.filename].attributes["data-yanked"] == "défaut ✗"
    assert "défaut ✗" in mirror.run("list", "nightly/cu130").stdout


def test_results_that_cannot_be_written_are_a_failure(mirror):
    mirror.pin("a")
    with open("/dev/full", "w") as full:
        done = mirror.run(
            "status", code=1, capture_output=False, stdout=full, stderr=subprocess.PIPE
        )
    assert "cannot write" in done.stderr


def test_rollback_takes_a_snapshot_as_log_prints_it(mirror, upstream):
    for version in "123":
        upstream.add("a", version)
        mirror.pin("a")
        mirror.sync()
    mirror.run("rollback", "nightly/cu130@1")
    assert mirror.releases() == {"a==1"}
    assert "lacks its index" in mirror.run("diff", "nightly/cu130@1", "@2", code=2).stderr
