"""Runs before every other container: checks the volumes' format, and makes the secrets on first start."""

import secrets
import sys
from pathlib import Path

from anthill.base.errors import AnthillError
from anthill.base.files import write_private
from anthill.base.formats import mark, require_readable
from anthill.base.settings import load_settings


def prepare(root: Path) -> None:
    given = load_settings().life_api_secret
    secret, redis = root / "run/anthill/secret", root / "run/anthill/redis"
    _require_format([root / "var/lib/anthill", root / "var/lib/redis", secret, redis])
    write_private(secret / "life_api_secret", given.get_secret_value() if given else _generated(secret / "generated"))
    password = _generated(redis / "password")
    write_private(redis / "redis.conf", f"requirepass {password}\n")
    write_private(redis / "anthill_redis_url", f"redis://:{password}@redis:6379/0")


def _require_format(volumes: list[Path]) -> None:
    for volume in volumes:
        require_readable(volume, "set COMPOSE_PROJECT_NAME to start with other volumes")
    for volume in volumes:
        mark(volume)


def _generated(file: Path) -> str:
    if not (file.exists() and file.read_text().strip()):
        write_private(file, secrets.token_hex(32))
    return file.read_text().strip()


if __name__ == "__main__":
    try:
        prepare(Path(sys.argv[1]))
    except AnthillError as error:
        sys.exit(str(error))
