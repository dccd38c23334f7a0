"""The Landlock ruleset: the files that a command may read and write, and the processes that it may signal."""

import os
import stat
from contextlib import suppress

import py_landlock as landlock
from py_landlock import AccessFs
from py_landlock.abi import ABIVersion, get_supported_fs, get_supported_scope

READ = AccessFs.READ_FILE | AccessFs.READ_DIR | AccessFs.EXECUTE
WRITE = ~(AccessFs.MAKE_CHAR | AccessFs.MAKE_BLOCK)
WRITE_BUT_SOCKETS = WRITE & ~AccessFs.MAKE_SOCK
LIST = AccessFs.READ_DIR
_FILE_RIGHTS = AccessFs.READ_FILE | AccessFs.EXECUTE | AccessFs.WRITE_FILE | AccessFs.TRUNCATE


def abi_version() -> int:
    """0 if the kernel has no Landlock."""
    with suppress(landlock.LandlockError):
        return landlock.get_abi_version()
    return 0


def supported(abi: int, access: AccessFs) -> int:
    return int(access & get_supported_fs(ABIVersion(abi)))


def create_ruleset(abi: int, rules: dict[str, AccessFs]) -> int:
    """Returns a descriptor for the launcher to enforce. The network is restricted by bubblewrap or seccomp instead."""
    handled = landlock.RulesetAttr()
    handled.handled_access_fs, handled.scoped = get_supported_fs(ABIVersion(abi)), get_supported_scope(ABIVersion(abi))
    ruleset = landlock.create_ruleset(handled)
    for path, access in rules.items():
        with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
            rule = landlock.PathBeneathAttr()
            rule.parent_fd = os.open(path, os.O_PATH)
            if access != READ and os.path.realpath(f"/proc/self/fd/{rule.parent_fd}") != path:
                os.close(rule.parent_fd)  # a link was swapped into the path after the caller checked it
                continue
            is_folder = stat.S_ISDIR(os.fstat(rule.parent_fd).st_mode)
            rule.allowed_access = supported(abi, access if is_folder else access & _FILE_RIGHTS)
            landlock.add_rule(ruleset, rule)
            os.close(rule.parent_fd)
    return ruleset
