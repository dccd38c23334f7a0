"""The real docker-compose.yml on a real engine. docs/development.md says how to run this."""

import json
import os
import shutil
import subprocess

import httpx2 as httpx
import pytest

from anthill.base.settings import Settings
from anthill_attention.download import fetch
from tests.harness.compose import compose
from tests.harness.stack import Stack

SETTINGS = {
    "COMPOSE_PROJECT_NAME": "anthill-test",
    "COMPOSE_PROFILES": "prometheus",
    "ANTHILL_BASE_IMAGE": os.environ.get("ANTHILL_BASE_IMAGE", ""),
    "ANTHILL_TORCH_WHEELS": os.environ.get("ANTHILL_TORCH_WHEELS", ""),
    "OPENAI_BASE_URL": "http://scripted-model:8000/v1",
    "OPENAI_API_KEY": "sk-test-provider-key",
    "CELL_MODEL": "scripted",
    "MAX_POPULATION": "2",
}


class Cluster(Stack):
    """The `anthill` command and its HTTP clients, pointed at the published ports."""

    def __init__(self, folder):
        super().__init__(folder, "")
        self.port_base, self.url = 8000, "http://localhost:8001"
        stand_ins = ["tests/cluster/stand-ins.yml"] if os.environ.get("ANTHILL_TEST_STAND_INS") else []
        self.files = ["docker-compose.yml", "tests/cluster/outside.yml", *stand_ins]
        model = fetch(Settings.model_fields["anthill_embedding_model"].default)
        self.settings = SETTINGS | {"ANTHILL_TEST_EMBEDDINGS": shutil.copytree(model, folder / "embeddings")}
        self.configure()

    def configure(self, **changes):
        (self.folder / "settings").write_text(
            "".join(f"{name}={value}\n" for name, value in (self.settings | changes).items())
        )

    def compose(self, *arguments, **options):
        return compose(self.folder / "settings", self.files, *arguments, **options)

    def up(self, *flags, **changes):
        self.configure(**changes)
        self.compose("up", "--wait", "--scale", "cell-runtime=4", *flags)
        self.secret = self.compose("exec", "-T", "kernel", "anthill", "secret").stdout.strip()
        self.environment |= {"ANTHILL_PORT_BASE": "8000", "LIFE_API_SECRET": self.secret}
        self.api = httpx.Client(base_url=f"{self.url}/api/v1", headers={"X-Life-Secret": self.secret}, timeout=120)

    def client(self, service):
        return super().client(service, self.secret)

    def containers(self, *services):
        """As `docker inspect` describes those that run."""
        ids = self.compose("ps", "--quiet", *services).stdout.split()
        return json.loads(subprocess.check_output(["docker", "inspect", *ids])) if ids else []


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    cluster.compose("down", "--volumes")
    try:
        cluster.up("--build")
        yield cluster
    finally:
        print(cluster.compose("logs", "--tail", "40").stdout)
        cluster.compose("down", "--volumes")
