"""Bubblewrap's options: a job's namespaces, and the files that it finds there."""

import grp
import os
import pwd
import socket
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

_NOBODY = 65534


def options(root: Path, readable: Iterable[str], writable: list[str], *, network: bool) -> list[str]:
    chosen = [
        "--die-with-parent",
        "--unshare-pid",
        "--unshare-ipc",
        "--unshare-uts",
        "--proc",
        "/proc",
        "--dev",
        "/dev",
    ]
    chosen += [] if network else ["--unshare-net"]
    for own, place in ((root / "tmp", "/tmp"), (root / "shm", "/dev/shm")):
        if own.is_symlink():  # an earlier job in this root left it, and bubblewrap would mount its target
            own.unlink()
            own.mkdir()
        chosen += ["--bind", str(own), place]
    mounted: tuple[str, ...] = ()
    for path in sorted(set(map(Path, readable))):
        if not f"{path}/".startswith(mounted) and os.access(path, os.F_OK):
            mounted += (f"{str(path).rstrip('/')}/",)
            chosen += ["--ro-bind", str(path), str(path)]
    for folder in (*writable, str(root)):
        chosen += ["--bind", folder, folder]
    mounts = (*mounted, *writable, str(root))
    for mount in mounts:
        if mount.startswith("/tmp/"):
            _prepare_mount_point(root, Path(mount).parts[1:])
    if not any(mount.startswith("/var/tmp/") or mount == "/var/" for mount in mounts):
        chosen += ["--symlink", "/tmp", "/var/tmp"]
    return chosen


def written_files(home: Path) -> dict[str, str]:
    """The files in /etc that must describe the job rather than the host."""
    return {"/etc/passwd": _passwd(home), "/etc/group": _group(), "/etc/hosts": _hosts()}


def _passwd(home: Path) -> str:
    """Java and ssh look for the home here. A user who comes from a directory server has no line at all."""
    own = {}
    for uid in {os.geteuid(), os.geteuid() or _NOBODY}:
        name, group = "user", os.getegid()
        with suppress(KeyError):
            name, _, _, group, *_ = pwd.getpwuid(uid)
        own[str(uid)] = f"{name}:x:{uid}:{group}::{home}:/bin/bash"
    others = (line for line in _lines("/etc/passwd") if not own.keys() & line.split(":")[2:3])
    return "\n".join([*others, *own.values(), ""])


def _group() -> str:
    name, lines = "user", _lines("/etc/group")
    with suppress(KeyError):
        name = grp.getgrgid(os.getegid()).gr_name
    is_listed = any(line.split(":")[2:3] == [str(os.getegid())] for line in lines)
    return "\n".join([*lines, *([] if is_listed else [f"{name}:x:{os.getegid()}:"]), ""])


def _hosts() -> str:
    """The host's name may be known only to DNS, or stand for an address that the job does not have."""
    name = socket.gethostname()
    entries = ([word for word in line.partition("#")[0].split() if word != name] for line in _lines("/etc/hosts"))
    kept = (" ".join(words) for words in entries if len(words) > 1)
    return "\n".join([*kept, "127.0.0.1 localhost", f"127.0.1.1 {name}", ""])


def _lines(file: str) -> list[str]:
    with suppress(OSError):
        return Path(file).read_text(errors="replace").splitlines()
    return []


def _prepare_mount_point(root: Path, parts: tuple[str, ...]) -> None:
    """Bubblewrap makes it in the job's tmp/, and would follow a link that an earlier job in this root left there.

    The folders above it belong to the job, since a tool may use one as its own, as pytest does /tmp/pytest-of-USER.
    """
    owner = root.stat()
    for depth in range(1, len(parts) + 1):
        if (place := root.joinpath(*parts[:depth])).is_symlink() or not place.is_dir():
            place.unlink(missing_ok=True)
            if depth < len(parts):
                place.mkdir(exist_ok=True)
                os.lchown(place, owner.st_uid, -1)
