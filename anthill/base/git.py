"""How Anthill calls git on repositories of its own: with hooks and ambient configuration off."""

import os

NAME, EMAIL = "Anthill", "anthill@localhost"
EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
AUTHORSHIP = {
    "GIT_AUTHOR_NAME": NAME,
    "GIT_AUTHOR_EMAIL": EMAIL,
    "GIT_COMMITTER_NAME": NAME,
    "GIT_COMMITTER_EMAIL": EMAIL,
}


def isolated_environment() -> dict[str, str]:
    return {
        "PATH": os.environ.get("PATH", os.defpath),
        "LC_ALL": "C",
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_ATTR_NOSYSTEM": "1",
        # The log names commits, so they must be on disk before it does.
        "GIT_CONFIG_PARAMETERS": f"'core.hooksPath={os.devnull}' 'gc.auto=0' 'core.fsync=committed'",
    }
