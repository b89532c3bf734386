"""Real nginx on loopback."""

import contextlib
import os
import shutil
import socket
import subprocess
import time

NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for_port(port, process):
    for _ in range(3000):
        assert process.poll() is None, f"{process.args[0]} ended as it started"
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.02)
    raise TimeoutError(f"nothing listens on port {port}")


@contextlib.contextmanager
def nginx(folder, site, port):
    """Runs the text of a site file. The logs are access.log and error.log in `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (folder / "nginx.conf").write_text(f"""
        daemon off; master_process off; pid nginx.pid; error_log error.log;
        events {{}}
        http {{
            include /etc/nginx/mime.types;
            log_format typed '$status $request_uri $sent_http_content_type';
            access_log access.log typed;
            sendfile on;
            {" ".join(f"{kind}_temp_path temp;" for kind in kinds)}
            {site}
        }}""")
    process = subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf"])
    try:
        wait_for_port(port, process)
        yield f"http://127.0.0.1:{port}"
    finally:
        process.terminate()
        process.wait()
