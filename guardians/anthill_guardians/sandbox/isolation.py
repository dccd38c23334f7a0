"""Builds the command line that isolates a job with bubblewrap, Landlock and seccomp. See docs/sandbox.md."""

import marshal
import os
import resource
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from anthill_guardians.sandbox import landlock
from anthill_guardians.sandbox.syscalls import compile_filter

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/sys/devices/system/cpu")
_ETC = (
    *("alternatives", "ld.so.*", "passwd", "group", "hosts", "nsswitch.conf", "resolv.conf", "services", "protocols"),
    *("localtime", "*-release", "mime.types", "ssl/certs", "ssl/openssl.cnf", "pki/tls/certs", "pki/ca-trust"),
    *("python3*", "java*", "fonts", "debian_version"),  # pip stops if that one exists and cannot be read
)
_DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom")
_HARMLESS_PROC = ("/proc/cpuinfo", "/proc/meminfo", "/proc/stat")
_LAUNCHER = Path(__file__).with_name("launcher.py")
_RELAY = Path(__file__).with_name("relay.py")
_SIGNAL_SCOPE_ABI = 6


@dataclass(frozen=True)
class Limits:
    memory_bytes: int
    disk_bytes: int
    processes: int
    output_bytes: int = 16 * 2**20


@dataclass(frozen=True)
class Job:
    command: str
    root: Path
    """The job's scratch folder. It has tree/, home/, tmp/ and shm/ in it, and the job starts in tree/."""
    timeout: float
    variables: dict[str, str] = field(default_factory=dict)
    readable: list[str] = field(default_factory=list)
    setup: bool = False
    """Whether this is a set-up command, which may use the network."""
    writable: list[str] = field(default_factory=list)
    """Folders besides `root` that it may write."""
    measured: bool = True
    """Whether the `writable` folders count towards the disk limit."""
    cpu_seconds: int | None = None
    """For all of its processes together. Passing it counts as the time limit."""
    memory_bytes: int | None = None
    """A lower limit than the sandbox's own."""


@dataclass(frozen=True)
class Service:
    command: str
    """The command starts in an empty scratch folder."""
    port: int
    socket_path: Path
    """The Unix socket whose connections are passed to `port` on the service's loopback."""
    log: Path
    variables: dict[str, str] = field(default_factory=dict)
    readable: list[str] = field(default_factory=list)
    writable: list[str] = field(default_factory=list)
    measured: bool = True


@dataclass(frozen=True)
class Isolation:
    bubblewrap: str | None
    """The path of bwrap, if it works on this host."""
    landlock_abi: int
    """0 if the kernel has no Landlock."""
    offline: bool = False
    """True in the runner, whose only network is a loopback, which jobs may therefore use."""

    def describe(self) -> str:
        inner = "Landlock and seccomp" if self.landlock_abi else "seccomp (this kernel has no Landlock)"
        if self.bubblewrap:
            return f"bubblewrap, {inner}"
        if self.offline:
            return f"a runner with no network, {inner}"
        return f"{inner} only. Without bubblewrap, checks can open no socket and change no file mode"

    @contextmanager
    def command_line(
        self, job: Job, limits: Limits, service_socket: tuple[int, int] | None = None
    ) -> Iterator[tuple[list[str], list[int]]]:
        """The command line, and the descriptors it must inherit. `service_socket` is a listener and its port."""
        python = Path(sys.executable).resolve()
        our_python = [str(python), str(python.parent.parent / "lib")]
        readable = [
            *_SYSTEM,
            *_public_configuration(),
            *job.readable,
            *([*our_python, str(_RELAY)] if service_socket else []),
        ]
        argv = [shutil.which("bash", path=os.defpath) or "/bin/sh", "-c", job.command]
        if service_socket:
            argv = [str(python), "-I", "-S", str(_RELAY), *map(str, service_socket), *argv]
        with ExitStack() as descriptors:
            ruleset = None
            if self.landlock_abi:
                writable, shared = (
                    [str(job.root.resolve()), *job.writable, *_DEVICES],
                    ["/dev/shm"] if self.offline else [],
                )
                ruleset = landlock.create_ruleset(self.landlock_abi, [*readable, *_HARMLESS_PROC], writable, shared)
                descriptors.callback(os.close, ruleset)
            config = descriptors.enter_context(os.fdopen(os.memfd_create("plan"), "w+b", buffering=0))
            marshal.dump(self._launcher_config(job, argv, limits, ruleset), config)
            config.seek(0)
            command = [str(python), "-I", "-S", str(_LAUNCHER), str(config.fileno())]
            if self.bubblewrap:
                command = [self.bubblewrap, *_namespaces(job, [*readable, *our_python, str(_LAUNCHER)]), "--", *command]
            yield (
                command,
                [
                    config.fileno(),
                    *([] if ruleset is None else [ruleset]),
                    *(service_socket[:1] if service_socket else []),
                ],
            )

    def _launcher_config(self, job: Job, argv: list[str], limits: Limits, ruleset: int | None) -> dict[str, Any]:
        # These are mounted by bubblewrap, so only the launcher can name them.
        late = {"/proc": landlock.READ, "/dev": landlock.WRITE, "/tmp": landlock.WRITE} if self.bubblewrap else {}
        # On some kernels RLIMIT_NPROC counts all of the user's threads, so those that exist now are added to it.
        threads = int(Path("/proc/loadavg").read_text().split()[3].partition("/")[2]) + 4 * limits.processes
        signals_scoped = self.landlock_abi >= _SIGNAL_SCOPE_ABI
        return {
            "ruleset": ruleset,
            "late_rules": {path: landlock.supported(self.landlock_abi, access) for path, access in late.items()},
            "seccomp": compile_filter(
                namespaced=bool(self.bubblewrap), offline=self.offline, signals_scoped=signals_scoped, setup=job.setup
            ),
            # RLIMIT_AS would break Node and Go, which reserve far more address space than they use.
            "rlimits": {
                resource.RLIMIT_DATA: limits.memory_bytes,
                resource.RLIMIT_FSIZE: limits.disk_bytes,
                resource.RLIMIT_NPROC: threads,
                resource.RLIMIT_CORE: 0,
            },
            "argv": argv,
            "variables": {
                "PATH": os.defpath,
                "LANG": "C.UTF-8",
                "GIT_CONFIG_NOSYSTEM": "1",
                **job.variables,
                "HOME": str(job.root / "home"),
                "TMPDIR": "/tmp" if self.bubblewrap else str(job.root / "tmp"),
            },
        }


@cache
def _public_configuration() -> list[str]:
    return [str(path) for name in _ETC for path in Path("/etc").glob(name)]


def _namespaces(job: Job, readable: list[str]) -> list[str]:
    options = [
        "--die-with-parent",
        "--unshare-pid",
        "--unshare-ipc",
        "--unshare-uts",
        "--proc",
        "/proc",
        "--dev",
        "/dev",
    ]
    options += [] if job.setup else ["--unshare-net"]
    options += ["--bind", str(job.root / "tmp"), "/tmp", "--bind", str(job.root / "shm"), "/dev/shm"]
    mounted: tuple[str, ...] = ()
    for path in sorted(set(map(Path, readable))):
        if not f"{path}/".startswith(mounted) and os.access(path, os.F_OK):
            mounted += (f"{str(path).rstrip('/')}/",)
            options += ["--ro-bind", str(path), str(path)]
    for folder in (*job.writable, str(job.root)):
        options += ["--bind", folder, folder]
    for mount in (*mounted, *job.writable, str(job.root)):
        if mount.startswith("/tmp/"):
            _clear_mount_point(job.root, Path(mount).parts[1:])
    return [*options, "--remount-ro", "/", "--chdir", f"{job.root}/tree"]


def _clear_mount_point(root: Path, parts: tuple[str, ...]) -> None:
    """Bubblewrap makes it in the job's tmp/, and would follow a link that an earlier job in this root left there."""
    for depth in range(2, len(parts) + 1):
        if (place := root.joinpath(*parts[:depth])).is_symlink() or not place.is_dir():
            place.unlink(missing_ok=True)
            return
