"""Applies Landlock, seccomp and resource limits to itself, then execs the command.

It starts before every command, as `python -I -S launcher.py`, so the guardians prepare all that they can and this
imports next to nothing: json, typing or pathlib would each double its start-up time.
"""

import ctypes
import marshal
import os
import pwd
import resource
import struct
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _PR_SET_SECUREBITS, _PR_SET_NO_NEW_PRIVS, _PR_CAP_AMBIENT = 1, 22, 28, 38, 47
_SECBIT_NO_SETUID_FIXUP, _SECCOMP_MODE_FILTER, _AMBIENT_RAISE = 4, 2, 2
_CAPABILITY_VERSION, _CAP_DAC_OVERRIDE = 0x20080522, 1
_LANDLOCK_ADD_RULE, _LANDLOCK_RESTRICT_SELF, _RULE_PATH_BENEATH = 445, 446, 1
_SIGKILL, _SIGPIPE, _SIGSTOP, _SIGXFSZ = 9, 13, 19, 25
_NOBODY, _CLONE_NEWUSER, _SECBIT_NOROOT = 65534, 0x10000000, 1


def _call(function: str, *arguments: object) -> None:
    words = [ctypes.c_long(argument) if isinstance(argument, int) else argument for argument in arguments]
    if getattr(ctypes.CDLL(None, use_errno=True), function)(*words, *[ctypes.c_long(0)] * 4) == -1:
        raise OSError(ctypes.get_errno(), f"{function}{arguments[:1]} failed")


def _enter_user_namespace() -> bool:
    """One in which nobody and root have swapped ids. A child makes it, since only a process outside can map them."""
    if not (child := os.fork()):
        try:
            _call("unshare", _CLONE_NEWUSER)
            os.kill(os.getpid(), _SIGSTOP)
        finally:
            os._exit(0)
    if not os.WIFSTOPPED(os.waitpid(child, os.WUNTRACED)[1]):
        return False
    try:
        for name in ("uid_map", "gid_map"):
            with open(f"/proc/{child}/{name}", "wb", buffering=0) as ids:
                ids.write(b"0 %d 1\n1 1 %d\n%d 0 1\n" % (_NOBODY, _NOBODY - 1, _NOBODY))
        with open(f"/proc/{child}/ns/user", "rb", buffering=0) as namespace:
            _call("setns", namespace.fileno(), _CLONE_NEWUSER)
    except OSError:
        return False
    finally:
        os.kill(child, _SIGKILL)
        os.waitpid(child, 0)
    return True


def _drop_root(keep_id: bool) -> None:
    """Root is exempt from the process limit, so become nobody. With `keep_id`, nobody's id reads as 0 where it can.

    Only CAP_DAC_OVERRIDE is kept: root's tools are in folders that only root may enter, and the sandbox, not file
    modes, decides what can be reached. A test of file modes knows that of root, and skips itself if its id is 0.
    """
    nobody = 0 if keep_id and _enter_user_namespace() else _NOBODY
    try:
        _call("prctl", _PR_SET_SECUREBITS, _SECBIT_NO_SETUID_FIXUP | _SECBIT_NOROOT)
        os.setgroups([])
        os.setresgid(nobody, nobody, nobody)
        os.setresuid(nobody, nobody, nobody)
        kept = 1 << _CAP_DAC_OVERRIDE
    except OSError:  # in a container that maps one user or has no capabilities, root is nothing special
        kept = 0
    _call("capset", struct.pack("Ii", _CAPABILITY_VERSION, 0), struct.pack("6I", kept, kept, kept, 0, 0, 0))
    if kept:
        _call("prctl", _PR_CAP_AMBIENT, _AMBIENT_RAISE, _CAP_DAC_OVERRIDE)


def _restrict_files(ruleset: int, late_rules: dict[str, int]) -> None:
    for path, access in late_rules.items():
        rule = struct.pack("=Qi", access, os.open(path, os.O_PATH))
        _call("syscall", _LANDLOCK_ADD_RULE, ruleset, _RULE_PATH_BENEATH, rule)
    _call("syscall", _LANDLOCK_RESTRICT_SELF, ruleset)
    os.close(ruleset)


def _restrict_calls(program: bytes) -> None:
    instructions = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(instructions))
    _call("prctl", _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, header)


def _supervise(plan: "dict[str, Any]") -> None:
    """Returns in a child."""
    sys.path.append(os.path.dirname(__file__))
    if not __import__("supervisor").fork(plan["seccomp_call"], plan["program"], plan["names"], plan["writable"]):
        _restrict_calls(plan["fallback"])
    _call("prctl", _PR_SET_PDEATHSIG, _SIGKILL)


def _user() -> dict[str, str]:
    try:
        return dict.fromkeys(("USER", "LOGNAME"), pwd.getpwuid(os.geteuid()).pw_name)
    except KeyError:
        return dict.fromkeys(("USER", "LOGNAME"), "user")


def main(config: "dict[str, Any]") -> None:
    with open("/proc/self/oom_score_adj", "wb", buffering=0) as score:  # if memory runs out, the job goes first
        score.write(b"1000")
    if os.geteuid() == 0:
        _drop_root(config["keep_id"])
    _call("prctl", _PR_SET_PDEATHSIG, _SIGKILL)
    _call("prctl", _PR_SET_NO_NEW_PRIVS, 1)
    variables = _user() | config["variables"]
    for kind, wanted in config["rlimits"].items():
        ceiling = resource.getrlimit(kind)[1]
        limit = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
        resource.setrlimit(kind, (limit, limit))
    if config["supervisor"]:
        _supervise(config["supervisor"])
    if config["ruleset"] is not None:
        _restrict_files(config["ruleset"], config["late_rules"])
    _restrict_calls(config["seccomp"])
    for ignored in (_SIGPIPE, _SIGXFSZ):  # Python ignores these, and the command would inherit that
        _call("signal", ignored)
    os.execve(config["argv"][0], config["argv"], variables)


if __name__ == "__main__":
    with os.fdopen(int(sys.argv[1]), "rb") as file:
        loaded = marshal.load(file)
    main(loaded)
