"""node_modules in a job: the project's own packages are the candidate's, and tools can write their caches."""

import json

import pytest

from tests.harness.packages import npm_package
from tests.harness.stack import git, repository, write
from tests.harness.toolchains import inside, outside, shell_of

THREE = npm_package(
    "three",
    {"index.js": "module.exports = 3", "cli.js": "#!/usr/bin/env node\nconsole.log(3)"},
    bin={"three": "cli.js"},
)
FIX = {"packages/a/index.js": "module.exports = 'new ' + require('three')"}


def manifest(name, **more):
    return json.dumps({"name": name, "version": "1.0.0", **more})


def monorepo(folder, wanted, **root):
    files = {
        ".gitignore": "node_modules/\n",
        "package.json": manifest("root", private=True, **root),
        "three.tgz": THREE,
        "packages/a/package.json": manifest("@shop/a", dependencies={"three": "file:../../three.tgz"}),
        "packages/a/index.js": "module.exports = 'old ' + require('three')",
        "packages/b/package.json": manifest("b", dependencies={"@shop/a": wanted}, scripts={"test": "node test.js"}),
        "packages/b/test.js": "console.log(require('@shop/a'))",
    }
    return repository(folder / "repo", files)


PNPM = "echo 'packages: [packages/*]' >pnpm-workspace.yaml; pnpm install --offline"
LAYOUTS = {
    "npm workspaces": ("*", {"workspaces": ["packages/*"]}, "npm install --offline", "npm test -s -w b"),
    "pnpm workspaces": ("workspace:*", {}, PNPM, "pnpm -r --stream test"),
    "pnpm's copy": ("file:../a", {}, "cd packages/b; pnpm install --offline", "node packages/b/test.js"),
}


@pytest.mark.needs("npm", "pnpm")
@pytest.mark.parametrize(
    ("layout", "infer"), [*((one, False) for one in LAYOUTS), *((one, True) for one in [*LAYOUTS][:2])]
)
async def test_a_fix_in_one_package_is_seen_by_the_test_of_another(tmp_path, layout, infer):
    wanted, root, install, check = LAYOUTS[layout]
    repo, shell = monorepo(tmp_path, wanted, **root), shell_of(tmp_path / "home")
    outside(repo, install, shell)
    git(repo, "add", "-A")
    git(repo, "commit", "-qm", "Lock")
    job = await inside(repo, shell, check, infer=infer)
    pinned = {"package.json": manifest("root", packageManager="pnpm@9.0.0", **root)}  # it is not to be downloaded
    assert "new 3" in await job.output(f"! cat {repo}/packages/a/index.js && {check}", FIX | pinned)


@pytest.mark.needs("npm")
@pytest.mark.parametrize("bubblewrap", [True, False])
async def test_caches_are_writable_and_private_and_packages_are_not(tmp_path, bubblewrap):
    package = manifest("shop", dependencies={"three": "file:three.tgz"})
    repo = repository(tmp_path / "repo", {"package.json": package, "three.tgz": THREE})
    outside(repo, "npm install --offline", shell := shell_of(tmp_path / "home"))
    write(repo, {"node_modules/.cache/users": "built from the original"})
    job = await inside(repo, shell, bubblewrap=bubblewrap)
    use = "cd node_modules && mkdir .cache .vite .vite-temp && ! echo >three/index.js && .bin/three"
    assert [await job.output(use), await job.output(f"npx three && {use}")] == ["3", "3\n3"]
    assert [path.name for path in repo.glob("node_modules/.[cv]*/*")] == ["users"]


@pytest.mark.parametrize("store", ["", ".pnpm/plugin@1/node_modules/"])
@pytest.mark.needs("node")
async def test_an_installed_package_that_imports_one_of_the_projects_gets_the_candidates(tmp_path, store):
    files = {"package.json": "{}", "pnpm-workspace.yaml": "", "a/package.json": manifest("a"), "a/index.js": ""}
    repo = repository(tmp_path / "repo", files)
    plugin = {"package.json": manifest("plugin", peerDependencies={"a": "*"}), "index.js": "import('a')"}
    write(repo / f"node_modules/{store}plugin", plugin)
    (repo / f"node_modules/{store}a").symlink_to(repo / "a")
    if store:
        (repo / "node_modules/plugin").symlink_to(f"{store}plugin")
    job = await inside(repo, shell_of(tmp_path / "home"))
    assert await job.output("node -r plugin -e ''", {"a/index.js": "console.log('new')"}) == "new"


async def test_vitests_setup_files_are_really_in_the_tree(tmp_path):
    config = "export default { test: { setupFiles: [\r\n'./ours.js',\r\n\"@dom/matchers/vitest\"] } }"
    repo = repository(tmp_path / "repo", {"package.json": "{}", "vitest.config.ts": config})
    write(repo / "node_modules", {"@dom/matchers/dist/vitest.js": "", "@dom/other/index.js": ""})
    job = await inside(repo, shell_of(tmp_path / "home"))
    assert await job.output("find node_modules -type f") == "node_modules/@dom/matchers/dist/vitest.js"


async def test_a_setups_links_copy_nothing_from_outside(tmp_path):
    private = write(tmp_path / "private/node_modules", {"key": "secret", "lib/a/site-packages/_key.py": "secret"})
    repo = repository(tmp_path / "repo", {"a/package.json": "{}"})
    setup = f"ln -s {private} node_modules; mkdir a/node_modules; ln -s {private}/key a/node_modules/key"
    job = await inside(repo, shell_of(tmp_path / "home"), setup=setup)
    assert await job.output("cat node_modules/key a/node_modules/key; ls a/node_modules") == "key"


async def test_a_package_beside_the_project_is_readable_if_the_manifest_names_it(tmp_path):
    for name in ("named", "other"):
        write(tmp_path / name, {"package.json": manifest(name), "index.js": name})
    repo = repository(tmp_path / "repo", {"package.json": manifest("shop", dependencies={"named": "file:../named"})})
    (repo / "node_modules").mkdir()
    for name in ("named", "other"):
        (repo / "node_modules" / name).symlink_to(f"../../{name}")
    job = await inside(repo, shell_of(tmp_path / "home"))
    assert await job.output("cat node_modules/*/index.js; true") == "named"
