"""What Compose makes of the files. tests/cluster runs them."""

import json
import re
import subprocess
import sys

import pytest

from anthill.base.settings import CAPS, Settings, load_settings
from anthill_cli.client.env_files import read_env_file
from tests.harness.compose import EXAMPLES, ROOT, compose

pytestmark = pytest.mark.needs("docker-compose")

CPU, GPU = ["docker-compose.yml"], ["docker-compose.yml", "docker-compose.gpu.yml"]
SETTINGS = {name.upper() for name in Settings.model_fields}
WIRING = {
    *(
        "KERNEL_URL",
        "GUARDIAN_URL",
        "PROXY_URL",
        "CELL_RUNTIME_URL",
        "MONITOR_URL",
        "WEB_UI_URL",
        "LOG_DIR",
        "PROXY_LOG_DIR",
    ),
    *("ANTHILL_LISTEN", "ANTHILL_REDIS_URL", "ANTHILL_RUNNER", "ANTHILL_INSTALLER", "ATTENTION_URL", "QDRANT_URL"),
    "ANTHILL_STARTER",
}
NOT_FOR_COMPOSE = {"ANTHILL_URL", "ANTHILL_HOME", "ANTHILL_PORT_BASE", "ANTHILL_BUBBLEWRAP", "ANTHILL_CELLS_BIND"}
FILES = {"DNA_PATH", "ANTHILL_MODELS", "ANTHILL_CASTES", "ANTHILL_CITY", "ANTHILL_MCP_SERVERS"}
SOURCES = {
    "kernel": "services/anthill_kernel",
    "cell-runtime": "services/anthill_cells",
    "monitor": "services/anthill_monitor",
    "dashboard": "dashboard/anthill_dashboard",
    "attention": "services/anthill_attention",
    "guardians": "guardians/anthill_guardians",
    "proxy": "proxy/anthill_proxy",
}
OWN_SERVER = {"OPENAI_BASE_URL": "http://host.docker.internal:11434/v1", "OPENAI_API_KEY": "key", "CELL_MODEL": "mine"}


@pytest.fixture
def config(tmp_path):
    def config(files=CPU, **settings):
        (tmp_path / ".env").write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
        profiles = ("--profile", "diag", "--profile", "prometheus")
        return json.loads(compose(tmp_path / ".env", files, *profiles, "config", "--format", "json").stdout)

    return config


def having(services, test):
    return {name for name, service in services.items() if test(service)}


def mounting(services, volume):
    return having(services, lambda service: volume in [mount.get("source") for mount in service.get("volumes", [])])


def test_the_example_file_has_every_setting_and_each_is_valid(tmp_path):
    files = [*GPU, "infra/model-server.yml"]
    interpolated = {name for file in files for name in re.findall(r"\$\{(\w+)", (ROOT / file).read_text())}
    assert EXAMPLES.keys() - {"COMPOSE_FILE", "COMPOSE_PROFILES", "HF_TOKEN", "HF_ENDPOINT"} == (
        SETTINGS - WIRING | interpolated
    )
    (tmp_path / ".env").write_text("".join(f"{name}={value}\n" for name, value in EXAMPLES.items()))
    load_settings(read_env_file(tmp_path / ".env"))


def test_every_setting_reaches_the_services_that_read_it(config):
    given = {name: EXAMPLES[name] or "set" for name in SETTINGS - WIRING - NOT_FOR_COMPOSE - FILES}
    services = config(**given)["services"]
    got = {service: dict(given.items() & services[service]["environment"].items()) for service in SOURCES}
    assert given.keys() - set().union(*got.values()) == set()
    for service, folder in SOURCES.items():
        code = "".join(file.read_text() for file in (ROOT / folder).rglob("*.py"))
        read = {name.upper() for name in re.findall(r"settings\.(\w+)", code)}
        assert read & given.keys() - got[service].keys() == set(), service


def test_the_dna_the_models_the_castes_and_the_mcp_servers_are_files_on_the_host(config, tmp_path):
    readers = {"DNA_PATH": ["kernel"], "ANTHILL_MODELS": ["proxy"], "ANTHILL_CASTES": ["kernel", "proxy"]}
    readers["ANTHILL_CITY"] = ["kernel"]
    readers["ANTHILL_MCP_SERVERS"] = ["guardians"]
    for settings in ({}, {name: tmp_path / name for name in FILES}):
        services = config(**settings)["services"]
        for name in FILES:
            for service in map(services.get, readers[name]):
                mounts = {mount["target"]: mount["source"] for mount in service["volumes"]}
                assert mounts[service["environment"][name]] == str(settings.get(name, ROOT / EXAMPLES[name]))
        assert bool(services["kernel"]["environment"].get("ANTHILL_MCP_SERVERS")) == bool(settings)


def test_other_hosts_reach_redis_only_at_an_address_that_was_chosen(config):
    files = [*CPU, "docker-compose.cells.yml"]
    [port] = config(files, ANTHILL_BIND="192.168.1.10")["services"]["redis"]["ports"]
    assert (port["host_ip"], port["published"], port["target"]) == ("192.168.1.10", "8009", 6379)
    with pytest.raises(AssertionError, match="private network"):
        config(files)


def test_no_run_waits_for_attention(config):
    waited_for = {name for service in config()["services"].values() for name in service.get("depends_on", {})}
    assert not waited_for & {"attention", "qdrant"}


@pytest.mark.parametrize("files", [CPU, GPU], ids=["cpu", "gpu"])
def test_three_lines_replace_llama(config, files):
    built_in = config(files, OPENAI_BASE_URL="", OPENAI_API_KEY="key", CELL_MODEL="gpt-4o")["services"]
    assert built_in["llama"]["deploy"]["replicas"] == 1 and {"-np", "-c", "-hf"} <= set(built_in["llama"]["command"])
    assert [built_in["proxy"]["environment"].get(name) for name in OWN_SERVER] == ["http://llama:8080/v1", None, None]
    own = config(files, **OWN_SERVER)["services"]
    assert (own["llama"]["deploy"]["replicas"], own["llama"]["pull_policy"]) == (0, "never")
    assert OWN_SERVER.items() <= own["proxy"]["environment"].items()


def test_the_gpus_model_has_an_agents_tools_thinking_and_window(config):
    command = config(GPU)["services"]["llama"]["command"]
    context, slots = (int(command[command.index(flag) + 1]) for flag in ("-c", "-np"))
    assert "--jinja" in command and "--reasoning" not in command and context // slots == 65536


def test_each_service_knows_only_the_secrets_that_it_needs(config):
    services = config(**OWN_SERVER | {"OPENAI_API_KEY": "the-key", "LIFE_API_SECRET": "the-secret"})["services"]
    trusted = {"init", "kernel", "guardians", "proxy", "monitor", "dashboard", "attention", "diag", "welcome"}
    assert having(services, lambda service: "the-key" in json.dumps(service)) == {"proxy"}
    assert having(services, lambda service: "the-secret" in json.dumps(service)) == trusted - {"welcome"}
    assert mounting(services, "secret") == trusted | {"prometheus"}
    assert mounting(services, "redis-password") == {"init", "redis", "kernel", "proxy", "cell-runtime"}
    assert mounting(services, "home") == {"init", "guardians"}
    assert mounting(services, "bodies") == {"kernel"}


def test_few_have_a_way_out_and_only_traefik_a_way_in(config):
    project = config()
    services, outer = project["services"], having(project["networks"], lambda network: not network.get("internal"))
    members = {network: having(services, lambda one, n=network: n in one.get("networks", {})) for network in outer}
    assert members == {
        "model": {"proxy", "llama"},
        "nurse": {"guardians"},
        "setup": {"installer"},
        "hub": {"embedding-model"},
        "edge": {"traefik"},
    }
    assert having(services, lambda service: "vectors" in service.get("networks", {})) == {"attention", "qdrant"}
    assert [list(services[name]["networks"]) for name in ("qdrant", "embedding-model")] == [["vectors"], ["hub"]]
    assert list(services["installer"]["networks"]) == ["setup"] and services["runner"]["network_mode"] == "none"
    assert having(services, lambda service: "ports" in service) == {"traefik"}
    assert {port["host_ip"] for port in services["traefik"]["ports"]} == {"127.0.0.1"}


def test_each_job_has_a_container_and_served_apps_leave_some_for_checks(config):
    services = config(ANTHILL_RUNNER_PACKAGES="go rust")["services"]
    assert services["runner"]["deploy"]["replicas"] >= Settings.model_fields["wiseoldant_max_services"].default + 3
    assert services["runner"]["build"]["args"]["PACKAGES"] == "go rust"
    for name in ("runner", "installer"):
        (tmp,) = [mount for mount in services[name]["volumes"] if mount["target"] == "/tmp"]
        assert "source" not in tmp and not {"ipc", "pid"} & services[name].keys(), name


def test_links_to_apps_follow_their_port(config):
    services = config(TRAEFIK_HTTP_PORT="8080")["services"]
    assert services["guardians"]["environment"]["ANTHILL_APPS_URL"] == "http://localhost:8080"
    assert {port["target"]: port["published"] for port in services["traefik"]["ports"]}[8008] == "8080"


@pytest.mark.parametrize("files", [CPU, GPU], ids=["cpu", "gpu"])
def test_every_container_is_hardened_and_pinned(config, files):
    for name, service in config(files)["services"].items():
        assert service["read_only"] and service["cap_drop"] == ["ALL"], name
        assert service.get("init", False) != (name in ("runner", "installer")), name  # they are their containers' init
        assert int(service["user"].partition(":")[0]) > 0 and service["security_opt"] == ["no-new-privileges:true"], (
            name
        )
        assert service["mem_limit"] and service["pids_limit"] and service["logging"]["options"]["max-size"], name
        assert (service["restart"] == "no") != ("healthcheck" in service), name
        assert not {"cap_add", "privileged", "container_name"} & service.keys(), name
        assert re.fullmatch(r"anthill-\w+|.+:.*(\d+\.\d+\.\d+|b\d{5}).*", service["image"]), name


def test_a_cap_with_a_colon_holds_and_one_from_an_unset_variable_stops_the_first_container(tmp_path):
    (tmp_path / ".env").write_text("ANTHILL_STACK_MAX_USD: 7\nANTHILL_DAY_MAX_USD=${NO_SUCH_CAP}\n")
    services = json.loads(compose(tmp_path / ".env", CPU, "config", "--format", "json").stdout)["services"]
    assert services["proxy"]["environment"]["ANTHILL_STACK_MAX_USD"] == "7"
    assert set(CAPS) <= services["init"]["environment"].keys()
    given = {name: value for name, value in services["init"]["environment"].items() if value is not None}
    init = subprocess.run([sys.executable, ROOT / "infra/init.py", tmp_path], env=given, capture_output=True, text=True)
    assert init.returncode == 1 and init.stderr.startswith("ANTHILL_DAY_MAX_USD is empty")


def test_redis_repairs_its_file_at_each_of_its_own_starts(config):
    redis = config()["services"]["redis"]
    _, script, folder, program = redis["entrypoint"]
    mounts = {mount["target"]: mount["source"] for mount in redis["volumes"]}
    assert (mounts[script], mounts[folder], program) == (str(ROOT / "config/repair-redis.sh"), "redis", "redis-server")
