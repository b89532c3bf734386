"""Runs the tutorial as the walkthroughs are run."""

import functools
import re
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from harness import cuda
from test_walkthroughs import MARK, make_script, matches, read_steps, run_script


def test_the_tutorial_prints_what_it_shows(tmp_path, upstream):
    cuda.stock(upstream)
    steps = read_steps("../tutorial.md")
    handler = functools.partial(SimpleHTTPRequestHandler, directory=tmp_path / "wheels/public")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        places = {
            "https://index.example/simple/": upstream.url,
            "https://wheels.example.org/": f"http://127.0.0.1:{site.server_port}/",
        }
        output = run_script(make_script(steps, places), tmp_path)
        site.shutdown()
    results = re.findall(rf"(.*?){MARK} (\d+)\n", output, re.S)
    for step, (printed, code) in zip(steps, results, strict=True):
        assert matches(step.shown, printed), f"$ {step.command}\n{printed}"
        assert (code != "0") == ("error:" in step.shown)
