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

from anthill_guardians.sandbox import landlock, mounts
from anthill_guardians.sandbox.remedy import may_read_children
from anthill_guardians.sandbox.syscalls import Namespaces, compile_filter, handover

_SYSTEM = (
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store"),
    *("/sys/devices/system/cpu", "/sys/devices/system/node", "/sys/kernel/mm"),
)
_ETC = (
    *("alternatives", "ld.so.*", "passwd", "group", "hosts", "nsswitch.conf", "resolv.conf", "services", "protocols"),
    *("localtime", "*-release", "mime.types", "ssl/certs", "ssl/openssl.cnf", "pki/tls/certs", "pki/ca-trust"),
    *("hostname", "host.conf", "gai.conf", "networks", "timezone", "locale.alias", "shells", "terminfo", "inputrc"),
    *("ssl/cert.pem", "pki/tls/cert.pem", "pki/tls/openssl.*", "pki/java", "ca-certificates", "crypto-policies"),
    *("magic*", "perl", "maven/m2.conf", "maven/logging", "ImageMagick*", "xml", "papersize"),
    *("python3*", "java*", "fonts", "debian_version"),  # pip stops if that one exists and cannot be read
)
_CONTAINER = ("/etc", "/opt", "/proc", "/sys")  # a runner has no secret there, and no other job
_DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom")
_HARMLESS_PROC = ("/proc/cpuinfo", "/proc/meminfo", "/proc/stat")
_LAUNCHER = Path(__file__).with_name("launcher.py")
_RELAY = Path(__file__).with_name("relay.py")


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
    refuses_root: bool = False
    """Whether it starts a program that will not run with root's id, as PostgreSQL will not."""
    writable: list[str] = field(default_factory=list)
    """Folders besides `root` that it may write."""
    measured: bool = True
    """Whether the `writable` folders count towards the disk limit."""
    cpu_seconds: int | None = None
    """For all of its processes together. Passing it counts as the time limit."""
    memory_bytes: int | None = None
    """A lower limit than the sandbox's own. An allocation that would pass it fails."""
    keep_tmp: bool = False
    """Whether what it leaves in /tmp must be in its root's tmp/ afterwards."""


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
    """0 if Landlock is not used."""
    container_tmp: str | None = None
    """Set in a runner, whose whole container is one job's at a time: its temporary folder."""

    @property
    def namespaces(self) -> Namespaces:
        return "bubblewrap" if self.bubblewrap else "container" if self.container_tmp else "host"

    def describe(self) -> str:
        inner = "Landlock and seccomp" if self.landlock_abi else "seccomp"
        return {
            "bubblewrap": f"bubblewrap, {inner}",
            "container": f"a container for each job, {inner}",
            "host": f"{inner} only, in which tests cannot open a port, use multiprocessing or write to /tmp",
        }[self.namespaces]

    @contextmanager
    def command_line(
        self, job: Job, limits: Limits, service_socket: tuple[int, int] | None = None
    ) -> Iterator[tuple[list[str], list[int]]]:
        """The command line, and the descriptors it must inherit. `service_socket` is a listener and its port."""
        python = Path(sys.executable).resolve()
        our_python = [str(python), str(python.parent.parent / "lib")]
        readable = [
            *_SYSTEM,
            *(_CONTAINER if self.container_tmp else _public_configuration()),
            *job.readable,
            *([*our_python, str(_RELAY)] if service_socket else []),
        ]
        argv = [_shell(), "-c", job.command]
        if service_socket:
            argv = [str(python), "-I", "-S", str(_RELAY), *map(str, service_socket), *argv]
        with ExitStack() as closing:
            inherited = [*(service_socket[:1] if service_socket else [])]

            def inherit(descriptor: int) -> int:
                closing.callback(os.close, descriptor)
                inherited.append(descriptor)
                return descriptor

            ruleset = inherit(self._ruleset(job, readable)) if self.landlock_abi else None
            config = inherit(_in_memory(marshal.dumps(self._launcher_config(job, argv, limits, ruleset))))
            command = [str(python), "-I", "-S", str(_LAUNCHER), str(config)]
            if self.bubblewrap:
                written = mounts.written_files(job.root / "home")
                bound = {*readable, *our_python, str(_LAUNCHER)} - written.keys()
                options = mounts.options(job.root, bound, job.writable, network=job.setup)
                for path, text in written.items():
                    options += ["--file", str(inherit(_in_memory(os.fsencode(text)))), path]
                command = [
                    self.bubblewrap,
                    *options,
                    "--remount-ro",
                    "/",
                    "--chdir",
                    f"{job.root}/tree",
                    "--",
                    *command,
                ]
            yield command, inherited

    def _private(self, job: Job) -> list[str]:
        """The folders that it may write, and no other job can name."""
        return [str(job.root.resolve()), *([self.container_tmp, "/dev"] if self.container_tmp else [])]

    def _ruleset(self, job: Job, readable: list[str]) -> int:
        # Landlock does not judge connecting to a socket, so in a runner none may be made where others could name it.
        named = landlock.WRITE_BUT_SOCKETS if self.container_tmp else landlock.WRITE
        rules = dict.fromkeys([*readable, *_HARMLESS_PROC], landlock.READ) | dict.fromkeys(job.writable, named)
        rules |= dict.fromkeys([*self._private(job), *_DEVICES], landlock.WRITE)
        return landlock.create_ruleset(self.landlock_abi, rules)

    def _launcher_config(self, job: Job, argv: list[str], limits: Limits, ruleset: int | None) -> dict[str, Any]:
        late, supervisor = {}, None
        if self.bubblewrap:  # it makes these, so only the launcher can name them
            late = {"/": landlock.LIST, "/etc": landlock.READ, "/proc": landlock.READ}
            late |= {"/dev": landlock.WRITE, "/tmp": landlock.WRITE}
        else:
            supervisor = vars(handover(self.landlock_abi)) | {"writable": [*self._private(job), *job.writable]}
            supervisor |= {} if may_read_children() else {"program": b""}  # the kernel refuses that, so it falls back
        # On some kernels RLIMIT_NPROC counts all of the user's threads, so those that exist now are added to it.
        threads = int(Path("/proc/loadavg").read_text().split()[3].partition("/")[2]) + 4 * limits.processes
        return {
            "ruleset": ruleset,
            "late_rules": {path: landlock.supported(self.landlock_abi, access) for path, access in late.items()},
            "supervisor": supervisor,
            "seccomp": compile_filter(self.namespaces, self.landlock_abi, setup=job.setup),
            "rlimits": {
                # Else the watchdog measures memory: sanitizers and threads reserve far more than they use.
                **({resource.RLIMIT_DATA: limits.memory_bytes} if job.memory_bytes else {}),
                resource.RLIMIT_FSIZE: limits.disk_bytes,
                resource.RLIMIT_NPROC: threads,
                resource.RLIMIT_CORE: 0,
            },
            "argv": argv,
            "keep_id": not (job.setup or job.refuses_root),
            "variables": {
                "PATH": os.defpath,
                "LANG": "C.UTF-8",
                "SHELL": _shell(),
                "TERM": "xterm",
                "GIT_CONFIG_NOSYSTEM": "1",
                **job.variables,
                "HOME": str(job.root / "home"),
                "TMPDIR": "/tmp" if self.bubblewrap else self.container_tmp or str(job.root / "tmp"),
            },
        }


def _shell() -> str:
    return shutil.which("bash", path=os.defpath) or "/bin/sh"


def _in_memory(content: bytes) -> int:
    descriptor = os.memfd_create("plan")
    os.pwrite(descriptor, content, 0)
    return descriptor


@cache
def _public_configuration() -> list[str]:
    return [str(path) for name in _ETC for path in Path("/etc").glob(name)]
