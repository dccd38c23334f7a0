"""Packages for tests to install with no registry."""

import io
import json
import tarfile
import threading
import zipfile
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import distribution

from packaging.requirements import Requirement


def wheel(folder, name, version, files, metadata=None):
    about = {
        "METADATA": metadata or f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    files = files | {f"{name}-{version}.dist-info/{key}": text for key, text in about.items()}
    folder.mkdir(exist_ok=True)
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as packed:
        for path, content in files.items():
            packed.writestr(path, content)
        packed.writestr(f"{name}-{version}.dist-info/RECORD", "".join(f"{path},,\n" for path in files))
    return folder


def repack(folder, name):
    """Wheels of an installed package and of all that it needs."""
    installed = distribution(name)
    kept = (path for path in installed.files if path.suffix == ".py" or path.name == "entry_points.txt")
    files = {str(path): path.read_binary() for path in kept}
    wheel(folder, name.lower(), installed.version, files, installed.read_text("METADATA"))
    for needed in map(Requirement, installed.requires or []):
        if not needed.marker or needed.marker.evaluate({"extra": ""}):
            repack(folder, needed.name)
    return folder


def npm_package(name, files, **manifest):
    """The bytes of a .tgz."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for path, text in (
            files | {"package.json": json.dumps({"name": name, "version": "1.0.0", **manifest})}
        ).items():
            member = tarfile.TarInfo(f"package/{path}")
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    return packed.getvalue()


@contextmanager
def serving(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def npm_registry(folder, url, name, files, **manifest):
    """Adds a package to the registry that `serving(folder)` gives at `url`."""
    (folder / f"{name.replace('/', '-')}.tgz").write_bytes(npm_package(name, files, **manifest))
    version = {"name": name, "version": "1.0.0", **manifest, "dist": {"tarball": f"{url}{name.replace('/', '-')}.tgz"}}
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text(
        json.dumps({"name": name, "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": version}})
    )
