"""Runs docs/release-month.md as the walkthroughs are run."""

import functools
import re
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from harness import cuda
from harness.wheels import X86, wheel
from test_walkthroughs import MARK, make_script, matches, read_steps, run_script

PYTHONS = ["310", "311", "312", "313", "313t", "314", "314t"]
OLD_CUDNN, NEW_CUDNN = "9.12.0.46", "9.13.0.50"
NCCL = "2.27.5"


def build(folder, accelerator, minor, suffix, cudnn):
    """The 21 wheels of one release."""
    version = f"2.{minor}.0{suffix}"
    libraries = {"cpu": [], "cu130": [f"nvidia-cudnn-cu13=={cudnn}"]}
    projects = [
        ("torch", version, libraries.get(accelerator, [f"nvidia-nccl-cu12=={NCCL}"])),
        ("torchaudio", version, [f"torch=={version}"]),
        ("torchvision", f"0.{minor + 15}.0{suffix}", [f"torch=={version}"]),
    ]
    for name, public, requires in projects:
        for python in PYTHONS:
            tag = f"cp{python.rstrip('t')}-cp{python}-manylinux_2_28_x86_64"
            wheel(name, f"{public}+{accelerator}", requires, tag=tag, summary=cudnn).save(folder)


def write_old_index(folder, accelerator, minor, suffix):
    """Wheels and copies of NVIDIA's side by side, with a page for each project."""
    build(folder, accelerator, minor, suffix, OLD_CUDNN)
    copies = {"cpu": [], "cu130": [("cudnn-cu13", OLD_CUDNN), ("cublas", "13.1.1.3")]}
    for library in copies.get(accelerator, [("nccl-cu12", NCCL)]):
        next(dist for dist in cuda.release(*library) if X86 in dist.filename).save(folder)
    for path in sorted(folder.glob("*.whl")):
        page = folder / path.name.split("-")[0].replace("_", "-") / "index.html"
        page.parent.mkdir(exist_ok=True)
        with page.open("a") as links:
            links.write(f'<a href="../{path.name.replace("+", "%2B")}">{path.name}</a><br/>\n')


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *args):
        pass


def test_the_month_goes_as_the_page_shows(tmp_path, upstream):
    cuda.stock(upstream)
    for accelerator in ("cpu", "cu126", "cu128", "cu130"):
        write_old_index(tmp_path / "public/nightly" / accelerator, accelerator, 9, ".dev20250901")
        write_old_index(tmp_path / "public/stable" / accelerator, accelerator, 8, "")
        build(tmp_path / "built/rc1" / accelerator, accelerator, 9, "", OLD_CUDNN)
        build(tmp_path / "built/rc2" / accelerator, accelerator, 9, "", NEW_CUDNN)
    build(tmp_path / "built/nightly", "cu130", 9, ".dev20250902", NEW_CUDNN)

    steps = read_steps("../release-month.md")
    handler = functools.partial(QuietHandler, directory=tmp_path / "public")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        places = {
            "https://index.example/simple/": upstream.url,
            "https://wheels.example.org/": f"http://127.0.0.1:{site.server_port}/",
        }
        output = run_script(make_script(steps, places), tmp_path)
        site.shutdown()
    results = re.findall(rf"(.*?){MARK} (\d+)\n", output, re.S)
    differences = [
        f"$ {step.command}\n{printed}exit code {code}"
        for step, (printed, code) in zip(steps, results, strict=True)
        if code != "0" or not matches(step.shown, printed)
    ]
    assert not differences, "\n".join(differences)
    assert len((tmp_path / "pinwheel.conf").read_text().splitlines()) < 60
    assert not [request for request in upstream.requests if "torch" in str(request)]
