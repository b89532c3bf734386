"""Runs the walkthrough for an offline cluster as the others are run."""

import re

from harness import osv
from harness.libraries import fatbin, library
from harness.upstream import status
from harness.wheels import X86
from test_walkthroughs import MARK, make_script, matches, read_steps, run_script


def test_the_walkthrough_prints_what_it_shows(tmp_path, upstream):
    members = {"torch/lib/libtorch_cuda.so": library("libtorch_cuda.so", gpu=fatbin("sm_70 sm_80"))}
    upstream.add("typing-extensions", "4.4.0")
    for version in ("1.13.0", "1.13.1"):
        upstream.add("torch", version, ["typing-extensions"], tag=X86, members=members)
    flaw = osv.record("PYSEC-2022-43015", "torch", fixed="1.13.1", aliases=["CVE-2022-45907"])
    dump = osv.write_zip(tmp_path / "all.zip", flaw).read_bytes()
    upstream.fail("^/PyPI/all.zip$", status(200, body=dump))

    steps = read_steps("../offline-cluster.md")
    places = {"https://index.example/simple/": upstream.url, "https://osv.example": upstream.origin}
    (tmp_path / "outside").mkdir()
    output = run_script(make_script(steps, places), tmp_path / "outside")
    for step, (printed, code) in zip(
        steps, re.findall(rf"(.*?){MARK} (\d+)\n", output, re.S), strict=True
    ):
        report = f"$ {step.command}\n{printed}\nthe page shows:\n{step.shown}"
        assert matches(step.shown, printed), report
        assert (code != "0") == ("error:" in step.shown), report
