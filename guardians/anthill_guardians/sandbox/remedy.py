"""Why jobs get no normal machine on this host, and the one command that mends it."""

import shlex
import shutil
from contextlib import suppress
from pathlib import Path

_SETTINGS = Path("/proc/sys")
_INSTALLERS = {
    "apt-get": "apt-get install -y",
    "dnf": "dnf install -y",
    "zypper": "zypper install -y",
    "pacman": "pacman -S --noconfirm",
    "apk": "apk add",
}
_SWITCHES = {"kernel.unprivileged_userns_clone": 1, "user.max_user_namespaces": 15_000}
_PROFILE = "/etc/apparmor.d/anthill-bwrap"
NO_CHMOD = "In jobs, chmod does nothing, because this host allows no supervisor."
NO_CHMOD_FIX = (
    "On WSL, remove networkingMode=mirrored from .wslconfig, and run `wsl --shutdown`."
    " Elsewhere, set kernel.yama.ptrace_scope to 1."
)
TURNED_OFF = "ANTHILL_BUBBLEWRAP is false. Remove that setting, and start Anthill again."


def remedy(program: str | None, fault: str | None) -> str:
    """`fault` is how `program` failed, if it is installed."""
    causes, commands = [], []
    if program is None:
        installer = next((command for name, command in _INSTALLERS.items() if shutil.which(name)), None)
        if installer is None:
            return "Bubblewrap is not installed. Install your system's package of it, and start Anthill again."
        causes.append("bubblewrap is not installed")
        commands.append(f"sudo {installer} bubblewrap")
    if _setting("kernel.apparmor_restrict_unprivileged_userns") == "1":
        causes.append("AppArmor gives user namespaces only to programs with a profile")
        commands.append(_allow(str(Path(program or "/usr/bin/bwrap").resolve())))
    for name, value in _SWITCHES.items():
        if _setting(name) == "0":
            causes.append(f"{name} is 0")
            file = f"/etc/sysctl.d/99-{name}.conf"
            commands.append(f"echo {name}={value} | sudo tee {file} && sudo sysctl -p {file}")
    if not commands:
        return f"Bubblewrap cannot start here ({fault}), as in most containers. Use the host, or Docker Compose."
    return f"Here {', and '.join(causes)}. Run this, and start Anthill again: {' && '.join(commands)}"


def may_read_children() -> bool:
    """The supervisor reads a call's paths from its job's memory, which a hardened host forbids."""
    return _setting("kernel.yama.ptrace_scope") not in ("2", "3")


def _allow(program: str) -> str:
    profile = f'abi <abi/4.0>, profile anthill-bwrap "{program}" flags=(unconfined) {{ userns, }}'
    return f"echo {shlex.quote(profile)} | sudo tee {_PROFILE} && sudo apparmor_parser -r {_PROFILE}"


def _setting(name: str) -> str | None:
    with suppress(OSError):
        return _SETTINGS.joinpath(*name.split(".")).read_text().strip()
    return None
