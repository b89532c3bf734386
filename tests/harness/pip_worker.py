"""pip's resolver without pip's start-up time: one process imports it, and forks for each question.

Run as a program, it reads a JSON list of arguments from each line, and prints pip's exit code.
"""

import gc
import importlib
import json
import os
import subprocess
import sys


class PipWorker:
    def __init__(self, environment):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.process = subprocess.Popen([sys.executable, "-I", __file__], env=environment, **pipes)

    def can_install(self, index_url, requirements):
        """None if pip itself crashes, as it does on some cycles of extras."""
        options = ["--dry-run", "--ignore-installed", "--no-cache-dir", "--index-url", index_url]
        options += ["--use-deprecated=legacy-certs"]  # else most of its time goes to loading them
        print(json.dumps(["install", *options, *requirements]), file=self.process.stdin, flush=True)
        code = int(self.process.stdout.readline())
        assert code in (0, 1, 2), f"pip failed with {code}"
        return None if code == 2 else code == 0

    def close(self):
        self.process.communicate()


def serve():
    for module in ("commands.install", "resolution.resolvelib.resolver", "network.session"):
        importlib.import_module(f"pip._internal.{module}")
    for module in ("cli.main_parser", "cli.autocompletion", "metadata.importlib", "utils.wheel"):
        importlib.import_module(f"pip._internal.{module}")
    main = importlib.import_module("pip._internal.cli.main").main
    gc.freeze()
    for line in sys.stdin:
        if (child := os.fork()) == 0:
            for stream in (1, 2):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
            os._exit(main(json.loads(line)))
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)


if __name__ == "__main__":
    serve()
