"""Defines, validates and loads the settings. .env.example and docs/settings.md explain them."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from ipaddress import IPv4Address
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AnyHttpUrl, BeforeValidator, Field, IPvAnyAddress, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from anthill.base.config_files import nearest
from anthill.base.errors import AnthillError

Service = Literal["kernel", "guardians", "proxy", "cells", "monitor", "dashboard", "attention"]
GatedAction = Literal["cloud_escalation", "dependency_change", "delete", "merge", "outside_http", "mcp_tool"]
PORT_OFFSETS: dict[Service, int] = {
    "kernel": 1,
    "guardians": 2,
    "proxy": 3,
    "cells": 4,
    "monitor": 5,
    "dashboard": 6,
    "attention": 7,
}
APPS_PORT_OFFSET = 8
"""Where the guardians serve what ants built: a port, and so an origin, of its own."""
QUEUE_PORT_OFFSET = 9
"""Where Redis is, on a stack that cell runtimes on other hosts may join."""

_FOR_COMPOSE = (
    *("ANTHILL_BASE_IMAGE", "ANTHILL_RUNNER_IMAGE", "ANTHILL_RUNNER_MEMORY", "ANTHILL_RUNNER_PIDS", "ANTHILL_SECRETS"),
    *("ANTHILL_RUNNER_PACKAGES", "ANTHILL_RUNNERS", "ANTHILL_INSTALLERS"),
    *("ANTHILL_PIP_MIRROR", "ANTHILL_NPM_MIRROR", "ANTHILL_TORCH_WHEELS", "REDIS_MEMORY", "TRAEFIK_HTTP_PORT"),
    *("LLAMA_MODEL", "LLAMA_SLOTS", "LLAMA_CONTEXT", "LLAMA_MEMORY"),
)
_TYPO_SIMILARITY = 0.88
"""How similar to a setting a name must be to count as a typo, and not as another program's variable."""
CAPS = (
    *("ANTHILL_DAY_MAX_TOKENS", "ANTHILL_DAY_MAX_USD", "ANTHILL_STACK_MAX_TOKENS", "ANTHILL_STACK_MAX_USD"),
    *("OPENAI_RATE_LIMIT_TPM", "OPENAI_RATE_LIMIT_RPM", "OPENAI_MAX_TOKENS_PER_REQUEST", "LIFE_MAX_TOKENS"),
    "ANTHILL_APPROVALS",
)
"""Losing one of these by accident costs money, so an empty value or a misspelt name is an error."""
PATHS = ("ANTHILL_HOME", "ANTHILL_MODELS", "ANTHILL_CASTES", "ANTHILL_CITY", "ANTHILL_MCP_SERVERS", "DNA_PATH")
WIRING = {
    *("KERNEL_URL", "GUARDIAN_URL", "PROXY_URL", "CELL_RUNTIME_URL", "MONITOR_URL", "ATTENTION_URL", "WEB_UI_URL"),
    *("QDRANT_URL", "ANTHILL_APPS_URL", "LOG_DIR", "PROXY_LOG_DIR", "ANTHILL_LISTEN", "ANTHILL_BIND"),
}
"""The embedded stack ignores these and sets its own. The environment may have them for Compose, or for a project."""
_FOR_ONE_ADDRESS = {
    "OPENAI_API_KEY": "OPENAI_BASE_URL",
    "ANTHILL_MODEL_PRICE": "OPENAI_BASE_URL",
    "LIFE_API_SECRET": "ANTHILL_URL",
}

Seconds = Annotated[float, Field(gt=0, le=86_400)]
Dollars = Annotated[float, Field(ge=0, le=10**6)]
_SPLIT = BeforeValidator(lambda names: _split(names))
Names = Annotated[list[str], NoDecode, _SPLIT]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_ignore_empty=True, extra="ignore")

    openai_base_url: AnyHttpUrl | None = None
    openai_api_key: SecretStr | None = None
    cell_model: str | None = None
    life_api_secret: SecretStr | None = None

    anthill_home: Path = Field(Path("~/.anthill"), validate_default=True)
    anthill_port_base: int = Field(8000, ge=1024, le=65500)
    anthill_url: AnyHttpUrl | None = None
    anthill_cells_bind: IPv4Address | None = None
    kernel_log_level: Annotated[
        Literal["DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL"], BeforeValidator(lambda level: str(level).upper())
    ] = "INFO"

    # How the services are wired together. Compose and the embedded stack set these themselves.
    anthill_listen: str = "127.0.0.1"
    anthill_bind: IPvAnyAddress = Field("127.0.0.1", validate_default=True)
    anthill_redis_url: SecretStr | None = None
    anthill_apps_url: str | None = None
    anthill_runner: Path | None = None
    anthill_installer: Path | None = None
    anthill_starter: bool = False
    """Whether OPENAI_BASE_URL is the starter model's, whose port changes at each start."""
    kernel_url: str | None = None
    guardian_url: str | None = None
    proxy_url: str | None = None
    cell_runtime_url: str | None = None
    monitor_url: str | None = None
    web_ui_url: str | None = None
    attention_url: str | None = None
    qdrant_url: str | None = None
    log_dir: Path | None = None
    proxy_log_dir: Path | None = None
    workspace_dir: str = "/data/workspace"
    memory_dir: str = "/data/memory"

    anthill_model_window: int | None = Field(None, ge=1024, le=10_000_000)
    anthill_model_slots: int | None = Field(None, ge=1, le=64)
    anthill_model_prefill: bool | None = None
    anthill_model_wait: float = Field(30, ge=0, le=86_400)
    anthill_model_outage_wait: float = Field(900, ge=0, le=86_400)
    anthill_model_timeout: Seconds = 600
    anthill_model_idle_timeout: Seconds = 120
    anthill_model_provider: str | None = None
    anthill_model_price: Annotated[tuple[Dollars, Dollars] | None, NoDecode, _SPLIT] = None
    anthill_models: Path | None = None
    anthill_castes: Path | None = None
    anthill_city: Path | None = None
    anthill_mcp_servers: Path | None = None
    anthill_embedding_model: str = "sentence-transformers/all-MiniLM-L6-v2"
    anthill_day_max_tokens: int | None = Field(None, ge=0, le=10**14)
    anthill_day_max_usd: Dollars | None = None
    anthill_stack_max_tokens: int | None = Field(None, ge=0, le=10**14)
    anthill_stack_max_usd: Dollars | None = None
    openai_rate_limit_tpm: int | None = Field(None, ge=1)
    openai_model_allowlist: Names = []
    openai_max_tokens_per_request: int | None = Field(None, ge=64)
    openai_rate_limit_rpm: int | None = Field(None, ge=1)
    circuit_breaker_threshold: int = Field(3, ge=1)
    circuit_breaker_cooldown: Seconds = 60

    anthill_max_colonies: int = Field(32, ge=1, le=512)
    anthill_min_free_vram_mb: int = Field(256, ge=0)
    anthill_retention_days: float | None = Field(None, gt=0)
    anthill_approvals: Annotated[list[GatedAction], NoDecode, _SPLIT] = []
    anthill_approval_timeout: float = Field(3600, gt=0, le=30 * 86_400)
    anthill_webhook_secret: SecretStr | None = None
    anthill_webhook_allowlist: Names = []

    anthill_bubblewrap: bool = True
    anthill_check_timeout: Seconds = 600
    anthill_sandbox_memory_mb: int = Field(4096, ge=128)
    anthill_sandbox_disk_mb: int = Field(1024, ge=16)
    anthill_sandbox_processes: int = Field(256, ge=8)

    antking_timeout: Seconds = 30
    antking_max_output: int = Field(65_536, ge=1, le=16 * 2**20)
    antking_max_cpu_seconds: int = Field(30, ge=1)
    antking_max_mem_bytes: int | None = Field(None, ge=32 * 2**20)
    wiseoldant_max_services: int = Field(5, ge=1, le=200)
    nurse_allowlist: Names = []
    nurse_timeout: Seconds = 15
    nurse_max_response: int = Field(131_072, ge=1, le=16 * 2**20)
    anthill_git_allowlist: Names = []

    dna_path: Path | None = None
    life_max_tokens: int = Field(200_000, ge=1, le=10**10)
    max_population: int = Field(10, ge=1, le=512)
    mutation_magnitude: float = Field(0.1, ge=0, le=1)
    cell_loop_interval: float = Field(10, ge=0, le=86_400)
    cell_max_failures: int = Field(5, ge=1)
    cell_max_total_repairs: int = Field(10, ge=0)
    cell_api_pause_backoff: Seconds = 30

    monitor_check_interval: Seconds = 15
    monitor_health_threshold: int = Field(20, ge=0, le=99)
    monitor_repair_threshold: int = Field(40, ge=0, le=99)
    monitor_stall_seconds: Seconds = 120
    dead_cleanup_seconds: float = Field(300, ge=0)

    @field_validator(*map(str.lower, PATHS))
    @classmethod
    def _absolute(cls, path: Path | None) -> Path | None:
        try:
            return path and path.expanduser().resolve()
        except RuntimeError as error:
            raise ValueError(error) from None

    @field_validator("anthill_embedding_model")
    @classmethod
    def _name_or_folder(cls, model: str) -> str:
        """Make a folder's path absolute, since the services run in another working directory."""
        model = model.strip()
        return os.path.abspath(os.path.expanduser(model)) if model.startswith((".", "~")) else model  # noqa: PTH100, PTH111

    @field_validator("anthill_cells_bind")
    @classmethod
    def _one_private_address(cls, address: IPv4Address | None) -> IPv4Address | None:
        if address and (address.is_global or address.is_unspecified or address == IPv4Address("127.0.0.1")):
            raise ValueError("nothing is encrypted, so it must be this machine's address on a private network")
        return address

    @field_validator("openai_api_key", "life_api_secret")
    @classmethod
    def _fits_a_header(cls, secret: SecretStr | None) -> SecretStr | None:
        if secret is None:
            return None
        value = secret.get_secret_value().strip()
        if not (value.isascii() and value.isprintable()):
            raise ValueError("it travels in an HTTP header, so it must be printable ASCII")
        return SecretStr(value) if value else None

    def port(self, service: Service) -> int:
        return self.anthill_port_base + PORT_OFFSETS[service]

    def url(self, service: Service) -> str:
        given = {
            "kernel": self.kernel_url,
            "guardians": self.guardian_url,
            "proxy": self.proxy_url,
            "cells": self.cell_runtime_url,
            "monitor": self.monitor_url,
            "dashboard": self.web_ui_url,
            "attention": self.attention_url,
        }[service]
        return (given or f"http://127.0.0.1:{self.port(service)}").rstrip("/")

    @property
    def apps_port(self) -> int:
        return self.anthill_port_base + APPS_PORT_OFFSET

    @property
    def apps_url(self) -> str:
        """Where a browser finds /svc/."""
        return (self.anthill_apps_url or f"http://127.0.0.1:{self.apps_port}").rstrip("/")

    @property
    def embedding_model(self) -> str | None:
        return None if self.anthill_embedding_model.lower() in ("", "off") else self.anthill_embedding_model

    @property
    def logs(self) -> Path:
        return self.log_dir or self.anthill_home / "logs"

    @property
    def secret(self) -> str:
        return _required(self.life_api_secret, "LIFE_API_SECRET")

    @property
    def redis_url(self) -> str:
        return _required(self.anthill_redis_url, "ANTHILL_REDIS_URL")


def _split(names: str | list[str]) -> list[str]:
    return names.replace(",", " ").split() if isinstance(names, str) else names


def _required(value: SecretStr | None, name: str) -> str:
    if value is None:
        raise AnthillError(f"{name} is not set. Set it, or start the services with `anthill up`.")
    return value.get_secret_value()


NAMES = frozenset(map(str.upper, Settings.model_fields))


@dataclass(frozen=True)
class Source:
    """Settings as text, by their names in upper case."""

    place: str
    values: Mapping[str, str]


def intended_setting(name: str) -> str | None:
    """The setting that `name` is probably a typo for."""
    known, name = [*sorted(NAMES), *_FOR_COMPOSE], name.upper()
    if name in known:
        return None
    near = nearest(name, known, 0 if name.startswith("ANTHILL_") else _TYPO_SIMILARITY)
    return None if near is None or name.endswith(near) else near  # OLLAMA_MODEL is not a typo


def misspelt(names: Iterable[str]) -> Iterator[str]:
    """A warning for each name that looks like a misspelt setting."""
    for name in names:
        if near := intended_setting(name):
            yield f"there is no setting {name[:80]!r}, so it is ignored; the nearest is {near!r}."


def load_settings(*files: Source) -> Settings:
    """The environment wins, and then the earlier file.

    ANTHILL_SECRETS lists folders of files, each named for a setting. Compose keeps its generated secrets in them.
    """
    chosen: dict[str, Source] = {}
    for source in (Source("the environment", {name.upper(): value for name, value in os.environ.items()}), *files):
        _require_caps(source)
        given = {name for name, value in source.values.items() if value and name in NAMES}
        for name, address in _FOR_ONE_ADDRESS.items():
            if address in given & chosen.keys() and not _same(source.values[address], chosen[address].values[address]):
                given.discard(name)  # it was set for another server
        chosen = dict.fromkeys(given, source) | chosen
    folders = [folder for folder in os.environ.get("ANTHILL_SECRETS", "").split(os.pathsep) if folder]
    values: dict[str, Any] = {name.lower(): source.values[name] for name, source in chosen.items()}
    try:
        return Settings(**values, _secrets_dir=folders or None)
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0]).upper()
        place = chosen[name].place if name in chosen else "ANTHILL_SECRETS"
        cause = first["msg"].removeprefix("Value error, ")
        raise AnthillError(f"{name} is not valid: {cause}. Fix it in {place}.") from None


def _same(address: str, other: str) -> bool:
    return address.rstrip("/") == other.rstrip("/")


def _require_caps(source: Source) -> None:
    for name, value in source.values.items():
        if name in CAPS and not _split(value):
            cause = f"{name} is empty in {source.place}, as it is if it comes from a variable that is not set."
            raise AnthillError(f"{cause} Give it a value, or remove it to do without.")
        is_like_a_cap = name not in NAMES and name.startswith(("ANT", "OPEN", "LIFE")) and nearest(name, CAPS, 0.75)
        if is_like_a_cap and (near := intended_setting(name)) in CAPS:
            raise AnthillError(f"There is no setting {name[:80]!r}. Write {near} in {source.place}, or remove it.")
