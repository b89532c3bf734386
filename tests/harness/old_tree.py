"""An index as scripts write it: wheels in its folder, and a page for each project."""

import functools
import html
import http.server
import threading
from urllib.parse import quote

from .hosts import html_page


def anchor(dist, prefix):
    hashes = {"sha256": dist.sha256} if dist.hashes is None else dist.hashes
    href = prefix + quote(dist.filename) + "".join(f"#{k}={v}" for k, v in hashes.items())
    data = {
        "upload-time": dist.upload_time,
        "yanked": dist.yanked,
        "requires-python": dist.requires_python,
    }
    more = "".join(f' data-{k}="{html.escape(v)}"' for k, v in data.items() if v is not None)
    return f'<a href="{href}"{more}>{dist.filename}</a><br/>\n'


def write_index(folder, dists, prefix="../"):
    """`prefix` is what each link has before the filename."""
    projects = sorted({dist.project for dist in dists})
    for dist in dists:
        dist.save(folder)
    for project in projects:
        (folder / project).mkdir(exist_ok=True)
        anchors = [anchor(dist, prefix) for dist in dists if dist.project == project]
        (folder / project / "index.html").write_text(html_page(f"Links for {project}", anchors))
    anchors = [f'<a href="{project}/">{project}</a><br/>\n' for project in projects]
    (folder / "index.html").write_text(html_page("Projects", anchors))
    return folder


class Site:
    """A plain web server for a folder. `paths` are those that it was asked for."""

    def __init__(self, folder):
        paths = self.paths = []

        class Handler(http.server.SimpleHTTPRequestHandler):
            def log_message(self, *args):
                paths.append(self.path)

        handler = functools.partial(Handler, directory=folder)
        self.server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
        self.origin = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self.server.shutdown()
        self.server.server_close()
