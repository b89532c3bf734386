"""nginx on loopback, with pages on one port and files on another, as a public index has them."""

import contextlib
import os
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from workloads import Workload

ECHO_MODULE = "/usr/lib/nginx/modules/ngx_http_echo_module.so"


@dataclass
class Hit:
    start: float
    end: float
    status: int
    protocol: str
    path: str


@dataclass
class Server:
    workload: Workload
    pages: str
    files: str
    authority: Path | None
    log: Path

    def take_hits(self) -> list[Hit]:
        """The requests since the last call."""
        time.sleep(0.3)  # nginx buffers its log
        rows = [line.split() for line in self.log.read_text().splitlines()]
        self.log.write_text("")
        return [Hit(float(r[0]) - float(r[1]), float(r[0]), int(r[2]), r[3], r[4]) for r in rows]


def round_trips(hits: list[Hit]) -> int:
    """The longest run of requests of which each began after the one before had ended."""
    count, free_at = 0, 0.0
    for hit in sorted(hits, key=lambda hit: hit.end):
        if hit.start >= free_at - 0.002:  # the log has whole milliseconds
            count, free_at = count + 1, hit.end
    return count


def free_ports() -> tuple[int, int]:
    with socket.socket() as first, socket.socket() as second:
        first.bind(("127.0.0.1", 0))
        second.bind(("127.0.0.1", 0))
        return first.getsockname()[1], second.getsockname()[1]


def make_certificates(folder: Path) -> Path:
    new = "openssl req -x509 -days 2 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256"
    for options in (
        "-subj /CN=authority -keyout ca.key -out ca.pem",
        "-subj /CN=server -keyout server.key -out server.pem -CA ca.pem -CAkey ca.key"
        " -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    ):
        subprocess.run(f"{new} {options}".split(), cwd=folder, check=True, capture_output=True)
    return folder / "ca.pem"


def config_text(site: Path, ports: tuple[int, int], tls: bool, rate: int, delay: float) -> str:
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    listen = "".join(f"listen 127.0.0.1:{port} {'ssl http2' * tls};" for port in ports)
    delayed = f"""
        location / {{ echo_sleep {delay}; echo_exec /now$uri; }}
        location /now/ {{ internal; alias {site}/; }}"""
    return f"""
        {f"load_module {ECHO_MODULE};" if delay else ""}
        {"user root;" if os.getuid() == 0 else ""}
        daemon off; worker_processes auto; pid nginx.pid; error_log error.log;
        events {{}}
        http {{
            {" ".join(f"{kind}_temp_path temp;" for kind in kinds)}
            log_format hits '$msec $request_time $status $server_protocol $request_uri';
            access_log access.log hits buffer=64k flush=100ms;
            sendfile on;
            types {{ application/vnd.pypi.simple.v1+json json; }}
            default_type application/octet-stream;
            server {{
                {listen}
                {"ssl_certificate server.pem; ssl_certificate_key server.key;" * tls}
                ssl_protocols TLSv1.3;
                root {site};
                index index.json;
                limit_rate {rate};
                add_header X-PyPI-Last-Serial 1;
                location /pypi/ {{ default_type application/json; }}
                {delayed if delay else ""}
            }}
        }}"""


def wait_for(port: int, process: "subprocess.Popen[bytes]") -> None:
    while process.poll() is None:
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.02)
    raise SystemExit(f"the server for port {port} ended as it started")


@contextlib.contextmanager
def serve(
    workload: Workload, folder: Path, *, tls: bool = False, rate: int = 0, delay: float = 0
) -> Iterator[Server]:
    """`rate` is in bytes a second for each connection; `delay` is in seconds for each reply."""
    folder.mkdir()
    ports = free_ports()
    pages, files = (f"{'https' if tls else 'http'}://127.0.0.1:{port}" for port in ports)
    workload.write_pages(files)
    authority = make_certificates(folder) if tls else None
    (folder / "nginx.conf").write_text(config_text(workload.site, ports, tls, rate, delay))
    nginx = shutil.which("nginx") or "/usr/sbin/nginx"
    process = subprocess.Popen([nginx, "-p", str(folder), "-c", "nginx.conf"])
    try:
        wait_for(ports[0], process)
        yield Server(workload, pages, files, authority, folder / "access.log")
    finally:
        process.terminate()
        process.wait()
