"""Cargo's and Go's packages and caches: the user's are used, nothing stale is, and no candidate plants anything."""

import pytest

from tests.harness.stack import repository, write
from tests.harness.toolchains import inside, shell_of

CONFIG = """[source.crates-io]
replace-with = "ours"
[source.ours]
directory = "../vendor"
[registry]
token = "secret"
[env]
KEY = "secret"
[build]
target-dir = "/nowhere"
"""


def crate(name, more=""):
    return f"[package]\nname = '{name}'\nversion = '1.0.0'\nedition = '2021'\n{more}"


@pytest.mark.needs("cargo")
async def test_cargo_compiles_dependencies_once_and_the_project_every_time(tmp_path):
    three = {
        "Cargo.toml": crate("three"),
        "src/lib.rs": "pub const N: u8 = 3;",
        ".cargo-checksum.json": '{"files": {}}',
    }
    write(tmp_path / "vendor/three", three)
    write(tmp_path / "home/.cargo", {"config.toml": CONFIG, "credentials.toml": "[registry]\ntoken = 'secret'"})
    files = {
        "Cargo.toml": crate("shop", "[dependencies]\nthree = '1'\nown.path = 'own'"),
        "src/main.rs": 'fn main() { println!("{} {}", own::AGE, three::N) }',
        "own/Cargo.toml": crate("own"),
        "own/src/lib.rs": 'pub const AGE: &str = "old";',
    }
    job = await inside(repository(tmp_path / "repo", files), shell_of(tmp_path / "home"))
    await job.check("mkdir -p target/debug/.fingerprint/three-0123456789abcdef", {"plant": ""})
    assert not job.workspace.caches.exists()
    assert (await job.check("cargo build")).exit_code == 0
    edit = {"own/src/lib.rs": 'pub const AGE: &str = "new";'}
    printed = await job.output("touch -d 2001-01-01 own/src/lib.rs; cargo run 2>&1", edit)
    assert printed.endswith("new 3") and "Compiling own" in printed and "Compiling three" not in printed, printed
    assert await job.output(f'grep -Rs secret {tmp_path}/home/.cargo/c* "$CARGO_HOME"; true') == ""


@pytest.mark.needs("go")
async def test_go_gets_its_settings_and_only_the_users_commit_fills_its_cache(tmp_path):
    settings = f"GOPATH={tmp_path}/go\nGOFLAGS=-tags=ours\nGOPROXY=https://me:secret@example.invalid\n"
    write(tmp_path, {"home/.config/go/env": settings, "go/pkg/mod/module": "theirs"})
    job = await inside(repository(tmp_path / "repo", {"a.go": ""}), shell_of(tmp_path / "home"))
    printed = await job.output("cat $(go env GOMODCACHE)/module; go env")
    assert printed.startswith("theirs") and "-tags=ours" in printed and "secret" not in printed
    fill = "mkdir -p ~/.cache/go-build; cp a.go ~/.cache/go-build/"
    await job.output(f"{fill}command")
    await job.check(f"{fill}base")
    await job.check(f"{fill}candidate", {"a.go": "package a"})
    assert await job.output("ls ~/.cache/go-build") == "base"


async def test_maven_and_gradle_get_their_packages_and_no_password(tmp_path):
    settings = "<settings><localRepository>${user.home}/jars</localRepository><password>secret</password></settings>"
    files = {".m2/settings.xml": settings, "jars/a.jar": "maven ", ".gradle/gradle.properties": "secret"}
    home = write(tmp_path / "home", files | {".gradle/caches/modules-2/b.jar": "gradle"})
    job = await inside(repository(tmp_path / "repo", {"pom.xml": ""}), shell_of(home))
    jars = '. ~/.mavenrc; cat "${3#*=}/a.jar" "$GRADLE_RO_DEP_CACHE/modules-2/b.jar"'
    assert await job.output(f"{jars}; cat {home}/.m2/settings.xml {home}/.gradle/*.properties; true") == "maven gradle"


@pytest.mark.needs("go")
async def test_a_project_that_gains_go_gets_a_cache_that_no_candidate_wrote(tmp_path):
    job = await inside(repository(tmp_path / "repo", {"README": ""}), shell_of(tmp_path / "home"))
    await job.check("mkdir -p ~/.cache/go-build/planted", {"a.go": "package a"})
    names = (await job.output("ls ~/.cache/go-build")).split()
    assert "README" in names and "planted" not in names
