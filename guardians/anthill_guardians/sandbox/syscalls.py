"""The seccomp filters: the system calls that commands may not make, and those that their supervisor makes for them."""

import errno
import os
import socket
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from anthill.base.errors import AnthillError

Namespaces = Literal["bubblewrap", "container", "host"]
"""Whose network, processes and IPC objects a job has. It is alone in the first two."""

_NEVER = (
    *("pidfd_getfd", "userfaultfd", "perf_event_open", "bpf"),
    *("mount", "umount2", "pivot_root", "chroot", "unshare", "setns", "fsopen", "open_tree", "open_by_handle_at"),
    *("io_uring_setup", "keyctl", "add_key", "request_key", "syslog", "kexec_load", "init_module", "finit_module"),
)
_TRACING = ("ptrace", "process_vm_readv", "process_vm_writev")
_MODES = ("chmod", "fchmod", "fchmodat")
_MOVES = ("rename", "renameat", "renameat2", "link", "linkat")
_OWNERS = ("chown", "fchown", "lchown", "fchownat")
_ATTRIBUTES = ("setxattr", "lsetxattr", "fsetxattr", "removexattr", "lremovexattr", "fremovexattr")
# fchmodat2, setxattrat, removexattrat and file_setattr, which libseccomp may not know. They have one number everywhere.
_NEWER_FILE_CALLS = (452, 463, 466, 469)
# With no namespaces, the process group is what we kill, so nothing may leave it; and IPC objects are the host's.
_SHARED_WITH_HOST = ("setsid", "setpgid", "shmget", "shmat", "shmctl", "msgget", "msgsnd", "msgrcv", "semget", "semop")
_SIGNALS = ("kill", "tkill", "pidfd_send_signal", "rt_sigqueueinfo")
_NETWORK_FAMILIES = (socket.AF_INET, socket.AF_INET6, socket.AF_NETLINK)  # the last lists the interfaces
_CLONE_NEWUSER, _AF_ALG, _AF_VSOCK, _LOW_BITS, _NEW_LISTENER = 0x10000000, 38, 40, 0xFFFFFFFF, 8
_MOVES_ABI, _TRUNCATE_ABI, _SIGNAL_SCOPE_ABI = 2, 3, 6  # the versions of Landlock that first judge these


@dataclass(frozen=True)
class Handover:
    """What the supervisor needs."""

    seccomp_call: int
    program: bytes
    names: dict[int, str]
    fallback: bytes
    """For a host that has a listener already, as WSL may. `chmod` does nothing, or even `shutil.copy` would fail."""


class _Filter:
    def __init__(self) -> None:
        try:
            import pyseccomp
        except RuntimeError as error:
            raise AnthillError(
                "The sandbox needs libseccomp. Install it (libseccomp2 on Debian and Ubuntu)."
            ) from error
        self.library = pyseccomp
        self._rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)

    def number(self, name: str) -> int:
        """Negative if this processor has no such call."""
        return int(self.library.resolve_syscall(self.library.Arch.NATIVE, name))

    def add(self, action: int, call: str | int, *conditions: Any) -> None:
        if (number := self.number(call) if isinstance(call, str) else call) >= 0:
            self._rules.add_rule(action, number, *conditions)

    def deny(self, call: str | int, *conditions: Any, code: int = errno.EPERM) -> None:
        self.add(self.library.ERRNO(code), call, *conditions)

    def has(self, argument: int, value: int, mask: int = _LOW_BITS) -> Any:
        return self.library.Arg(argument, self.library.MASKED_EQ, mask, value)

    def above(self, argument: int, value: int) -> Any:
        return self.library.Arg(argument, self.library.GT, value)

    def compile(self) -> bytes:
        with os.fdopen(os.memfd_create("filter"), "w+b") as program:
            self._rules.export_bpf(program)
            program.seek(0)
            return program.read()


@cache
def compile_filter(namespaces: Namespaces, landlock_abi: int, *, setup: bool) -> bytes:
    rules = _Filter()
    # Landlock keeps tracing within the job. Debuggers and LeakSanitizer need it.
    for name in (*_NEVER, *(() if landlock_abi and namespaces != "host" else _TRACING)):
        rules.deny(name)
    rules.deny("clone", rules.has(0, _CLONE_NEWUSER, _CLONE_NEWUSER))
    rules.deny("clone3", code=errno.ENOSYS)  # its flags cannot be inspected; libc falls back to clone
    rules.deny("fallocate", code=errno.EOPNOTSUPP)  # it fills a disk faster than the watchdog looks
    # A user can give a file to nobody else anyway. Root's jobs cannot either, but tar and cp see the id 0, and try.
    for name in _OWNERS if namespaces != "bubblewrap" or os.geteuid() == 0 else ():
        rules.deny(name, code=0)
    if namespaces != "bubblewrap":
        _protect_files(rules)
    if namespaces == "container":
        _protect_runner(rules)
    if namespaces == "host":
        _protect_host(rules, landlock_abi, setup=setup)
    else:
        for family in (_AF_ALG, _AF_VSOCK):
            rules.deny("socket", rules.has(0, family))
    return rules.compile()


@cache
def handover(landlock_abi: int) -> Handover:
    handed, ignored = _Filter(), _Filter()
    names: tuple[str, ...] = (*_MODES, *(_MOVES if landlock_abi < _MOVES_ABI else ()))
    if landlock_abi < _TRUNCATE_ABI:
        names += ("truncate",)
        ignored.deny("truncate")
    for name in names:
        handed.add(handed.library.NOTIFY, name)
    for name in _MODES:
        ignored.deny(name, code=0)
    numbers = {handed.number(name): name for name in names}
    return Handover(handed.number("seccomp"), handed.compile(), numbers, ignored.compile())


def _protect_files(rules: _Filter) -> None:
    """Landlock lets these through for any file that the user owns. Bubblewrap's read-only mounts do not."""
    for name in _ATTRIBUTES:
        rules.deny(name, code=errno.EOPNOTSUPP)  # they hold access lists; told this, cp falls back to chmod
    for number in _NEWER_FILE_CALLS:
        rules.deny(number, code=errno.ENOSYS)
    rules.deny("seccomp", rules.has(1, _NEW_LISTENER, _NEW_LISTENER))  # it would answer in the supervisor's place


def _protect_runner(rules: _Filter) -> None:
    """It is process 1, so no signal stops it. But the next job would inherit its limits and its priority."""
    rules.deny("prlimit64", rules.above(0, 0), rules.above(2, 0))
    for name in ("sched_setaffinity", "sched_setscheduler", "sched_setattr"):
        rules.deny(name, rules.has(0, 1))
    for name, whole_user in (("setpriority", os.PRIO_USER), ("ioprio_set", 3)):
        rules.deny(name, rules.has(1, 1))
        rules.deny(name, rules.has(0, whole_user))


def _protect_host(rules: _Filter, landlock_abi: int, *, setup: bool) -> None:
    # Never a Unix socket: Landlock would let it reach the user's.
    for family in set(range(max(_NETWORK_FAMILIES))).difference(_NETWORK_FAMILIES) if setup else ():
        rules.deny("socket", rules.has(0, family))
    rules.deny("socket", *([rules.above(0, max(_NETWORK_FAMILIES))] if setup else []))
    for kind in (socket.SOCK_DGRAM, socket.SOCK_RAW):  # such a pair can send anywhere
        rules.deny("socketpair", rules.has(1, kind, 0xF))
    for name in (*_SHARED_WITH_HOST, *(_SIGNALS if landlock_abi < _SIGNAL_SCOPE_ABI else ())):
        rules.deny(name)
