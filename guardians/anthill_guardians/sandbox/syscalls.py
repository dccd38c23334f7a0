"""The seccomp filter: the system calls that commands may not make."""

import errno
import os
import socket
from functools import cache

from anthill.base.errors import AnthillError

_NEVER = (
    *("ptrace", "process_vm_readv", "process_vm_writev", "pidfd_getfd", "userfaultfd", "perf_event_open", "bpf"),
    *("mount", "umount2", "pivot_root", "chroot", "unshare", "setns", "fsopen", "open_tree", "open_by_handle_at"),
    *("io_uring_setup", "keyctl", "add_key", "request_key", "syslog", "kexec_load", "init_module", "finit_module"),
)
# Landlock lets these through for any file that the user owns. Bubblewrap's read-only mounts do not.
_MODE_CHANGES = (
    *("chmod", "fchmod", "fchmodat", "fchmodat2", "chown", "fchown", "lchown", "fchownat"),
    *("setxattr", "lsetxattr", "fsetxattr", "removexattr", "lremovexattr", "fremovexattr"),
)
# With no namespaces, the process group is what we kill, so nothing may leave it; and IPC objects are the host's.
_SHARED_WITH_HOST = ("setsid", "setpgid", "shmget", "shmat", "shmctl", "msgget", "msgsnd", "msgrcv", "semget", "semop")
_SIGNALS = ("kill", "tkill", "pidfd_send_signal", "rt_sigqueueinfo")
_NETWORK_FAMILIES = (socket.AF_INET, socket.AF_INET6, socket.AF_NETLINK)  # the last lists the interfaces
_CLONE_NEWUSER, _AF_ALG, _AF_VSOCK, _LOW_BITS = 0x10000000, 38, 40, 0xFFFFFFFF


@cache
def compile_filter(*, namespaced: bool, offline: bool, signals_scoped: bool, setup: bool) -> bytes:
    try:
        import pyseccomp as seccomp
    except RuntimeError as error:
        raise AnthillError("The sandbox needs libseccomp. Install it (libseccomp2 on Debian and Ubuntu).") from error

    rules = seccomp.SyscallFilter(seccomp.ALLOW)

    def deny(name: str, *arguments: seccomp.Arg, code: int = errno.EPERM) -> None:
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) != -1:  # an older libseccomp lacks the newest calls
            rules.add_rule(seccomp.ERRNO(code), name, *arguments)

    for name in _NEVER:
        deny(name)
    deny("clone", seccomp.Arg(0, seccomp.MASKED_EQ, _CLONE_NEWUSER, _CLONE_NEWUSER))
    deny("clone3", code=errno.ENOSYS)  # its flags cannot be inspected; libc falls back to clone
    deny("fallocate", code=errno.EOPNOTSUPP)  # it fills a disk faster than the watchdog looks
    if namespaced:
        for family in (_AF_ALG, _AF_VSOCK):
            deny("socket", seccomp.Arg(0, seccomp.MASKED_EQ, _LOW_BITS, family))
    else:
        # Never a Unix socket: Landlock would let it reach the user's, the runner's and the services' sockets.
        for family in set(range(max(_NETWORK_FAMILIES))).difference(_NETWORK_FAMILIES) if setup or offline else ():
            deny("socket", seccomp.Arg(0, seccomp.EQ, family))
        deny("socket", *([seccomp.Arg(0, seccomp.GT, max(_NETWORK_FAMILIES))] if setup or offline else []))
        for name in (*_SHARED_WITH_HOST, *(() if setup else ("truncate",))):
            deny(name)
        for name in () if setup else _MODE_CHANGES:
            deny(name, code=0)  # it does nothing, and says that it worked: otherwise even `shutil.copy` would fail
        for kind in (socket.SOCK_DGRAM, socket.SOCK_RAW):  # such a pair can send anywhere
            deny("socketpair", seccomp.Arg(1, seccomp.MASKED_EQ, 0xF, kind))
        # A job must be able to stop its children. The runner has none of the user's processes to signal.
        for name in () if signals_scoped or offline else _SIGNALS:
            deny(name)
        if offline:
            deny("kill", seccomp.Arg(0, seccomp.MASKED_EQ, _LOW_BITS, _LOW_BITS))  # -1, which is everyone
    with os.fdopen(os.memfd_create("filter"), "w+b") as program:
        rules.export_bpf(program)
        program.seek(0)
        return program.read()
