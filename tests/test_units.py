"""The cron line and the systemd units in config/."""

import configparser
import shlex
import shutil
import subprocess

import pytest
from harness.mirror import PINWHEEL, SOURCE, cron_environment

CONFIG = SOURCE / "config"


def service():
    parser = configparser.ConfigParser(interpolation=None)
    parser.read(CONFIG / "pinwheel.service")
    return parser["Service"]


def cron_command():
    *_, user, command = (CONFIG / "pinwheel.cron").read_text().splitlines()[-1].split(maxsplit=6)
    assert user == service()["User"]
    return command


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_accepts_the_units(tmp_path):
    units = [tmp_path / "pinwheel.service", tmp_path / "pinwheel.timer"]
    for unit in units:
        text = (CONFIG / unit.name).read_text()
        unit.write_text(text.replace("ExecStart=pinwheel", f'ExecStart="{PINWHEEL}"'))
    command = ["systemd-analyze", "verify", "--man=no", *units]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "pinwheel" not in done.stderr  # an unknown key is only a warning


def test_a_held_lock_does_not_fail_the_service():
    assert service()["SuccessExitStatus"] == "75"


def test_the_scheduled_command_syncs_in_silence(mirror, upstream):
    upstream.add("a", "1.0")
    mirror.pin("a")
    mirror.command()
    assert cron_command() == service()["ExecStart"]
    here = {"pinwheel": PINWHEEL, "/etc/pinwheel/pinwheel.conf": mirror.config}
    command = [here.get(word, word) for word in shlex.split(cron_command())]
    done = subprocess.run(command, capture_output=True, text=True, env=cron_environment(), cwd="/")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert mirror.releases() == {"a==1.0"}
