"""How each registry's packages are installed, and how a job then finds them.

An installer has the network. So its folder holds no file of an ant's, it is given only names and versions, and it runs
nothing that it fetches.
"""

import json
import os
import posixpath
import re
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from anthill.base.errors import Refusal
from anthill.base.wire import Wire
from anthill.contracts.guardians.downloads import cargo_config
from anthill.contracts.guardians.installed import entries_of, exists, interpreters
from anthill.source.dependencies import manifest_or_empty
from anthill.source.manifests import Dependency, Registry
from anthill_guardians.dependencies import registries
from anthill_guardians.trees import Prepared

NPM = "npm install --ignore-scripts --git=false --no-audit --no-fund --no-update-notifier --loglevel=error"
NPM_VARIABLES = {"npm_config_ignore_scripts": "true", "npm_config_fetch_retries": "0"}
# A new environment is shown the records of the user's packages, and none of their code. So pip adds only what is
# lacking, and removes nothing.
_PYTHON = r"""set -e
# Links are followed here, since Compose's runners may have another Python than the guardians.
case $python in /*) python=$(readlink -f "$python") ;; esac
"$python" -m venv --without-pip ../venv
site=$(echo "$PWD"/../venv/lib/*/site-packages) && ln -s "$site" ../packages
: "${theirs:=$("$python" -c 'import sys; print("\n".join(p for p in sys.path if p.endswith("-packages")))')}"
mkdir ../records ../pip && echo "$PWD/../records" >"$site/theirs.pth"
while read -r folder; do ln -st ../records "$folder"/*-info 2>/dev/null || true; done <<<"$theirs"
find ../records -xtype l -delete
library=$("$python" -c 'import os; print(os.path.dirname(os.__file__))') pip=$PWD/../pip
for asked in "$python" python3; do
  found=$("$asked" -c 'import pip; print(*pip.__path__)' 2>/dev/null) && ln -s "$found" "$pip" && break
  for wheel in {/usr/share/python-wheels,"$library"/ensurepip/_bundled}/pip-*.whl; do
    test -e "$wheel" && pip=$wheel && break 2
  done
done
PYTHONPATH=$pip ../venv/bin/python -m pip install -q --only-binary :all: --no-input --no-cache-dir --retries 1 \
  --disable-pip-version-check --no-warn-script-location -- "$@"
echo "$theirs" >"$site/theirs.pth"
mkdir ../bin
for program in "$PWD"/../venv/bin/*; do
  case ${program##*/} in python*|[Aa]ctivate*) ;; *) ln -s "$program" ../bin ;; esac
done
"""
# A peer that the project has must be the project's copy. Node finds that through the link above the tree.
_OWN_PEERS = r"""node -e '
const fs = require("fs");
for (const [path, { peer }] of Object.entries(require("./package-lock.json").packages ?? {}))
  if (peer && !(path.slice(13) in require("./package.json").dependencies) && fs.existsSync(`../${path}`))
    fs.rmSync(path, { recursive: true, force: true });'"""
_GO = r"""set -e
test -e go.mod || go mod init project 2>/dev/null
proxies=$(go env GOPROXY | tr ',|' '\n\n' | grep -vx direct | paste -sd,)
# Private modules come from the user's cache alone, so that no proxy learns their names.
GONOPROXY=none GOPROXY=${theirs:+file://$theirs/cache/download,}off go mod download all 2>/dev/null || true
export GOPROXY=${theirs:+file://$theirs/cache/download,}${proxies:-off}
go get -- "$@"
go mod download all
"""
# A proxy fetches a module from the host in its name, so any other name could carry the project's text to a stranger.
_GO_HOSTS = """github.com gitlab.com bitbucket.org codeberg.org golang.org google.golang.org cloud.google.com gopkg.in
    go.uber.org k8s.io sigs.k8s.io go.opentelemetry.io go.etcd.io go.mongodb.org go.yaml.in gorm.io modernc.org"""
_CARGO = r"""set -e
cargo fetch -q
cd "$CARGO_HOME"
test -d "$theirs" || exit 0
ln -s "$theirs/git" "$theirs/bin" .
for part in index cache; do cp -rsn "$theirs/registry/$part/." "registry/$part" 2>/dev/null || true; done
for store in "$theirs"/registry/src/*/; do
  own=registry/src/$(basename "$store") && mkdir -p "$own" && ln -st "$own" "$store"* 2>/dev/null || true
done
"""


class Layer(Wire):
    """What installed packages add to a toolchain."""

    root: str
    variables: dict[str, str] = {}
    links: dict[str, str] = {}

    def over(self, tools: Prepared) -> Prepared:
        variables = tools.variables | self.variables
        # Newer packages come before the user's. Programs come last, so that none takes the place of the check's.
        for name, order in (("PYTHONPATH", (self, tools)), ("PATH", (tools, self))):
            if name in self.variables:
                variables[name] = ":".join(filter(None, (one.variables.get(name) for one in order)))
        changed = {"variables": variables, "links": tools.links | self.links, "readable": [*tools.readable, self.root]}
        return tools.model_copy(update=changed | {"layers": [*tools.layers, self.root]})


@dataclass(frozen=True)
class Order:
    packages: list[Dependency]
    folder: str
    """Of the manifest that lists them."""
    root: Path
    """Where the installer works, and the packages stay."""
    tools: Prepared
    users_files: Mapping[str, str]
    """The manifests, lock files and installers' settings that the colony started from."""


@dataclass(frozen=True)
class Script:
    command: str
    variables: dict[str, str] = field(default_factory=dict)
    files: Mapping[str, str] = field(default_factory=dict)
    """By their paths from the tree."""
    layer: Callable[[], Layer] | None = None
    """Called once the command has succeeded."""


def _python(order: Order) -> Script:
    tools, root = order.tools, order.root
    environment = [Path(one) for one in tools.environments[:1]]
    programs = (str(program) for one in environment for program in interpreters(one))
    python = next((program for program in programs if not is_the_projects(program, tools)), "python3")
    theirs = "\n".join(str(folder) for one in environment for folder in one.glob("lib/*/site-packages"))
    variables = registries.pip_variables(tools.variables, tools.setup, order.users_files)
    variables |= {"python": python, "theirs": theirs}
    layer = Layer(root=str(root), variables={"PYTHONPATH": f"{root}/packages", "PATH": f"{root}/bin"})
    return Script(_with_arguments(order, _PYTHON), variables, layer=lambda: layer)


def _npm(order: Order) -> Script:
    place, links = posixpath.join(order.folder, "node_modules"), order.tools.links
    modules, wanted = order.root / "tree/node_modules", {one.name: one.wanted for one in order.packages}
    nearest = next(filter(None, (links.get(str(above / "node_modules")) for above in Path(place).parents)), None)

    def layer() -> Layer:
        names = [*wanted, *(f".bin/{entry.name}" for entry in entries_of(modules / ".bin"))]
        names = [name for name in names if name in wanted or not exists(f"{nearest}/{name}")]
        added = {f"{place}/{name}": str(modules / name) for name in names} if place in links else {place: str(modules)}
        return Layer(root=str(order.root), links=added)

    link = f"ln -s {shlex.quote(nearest)} ../node_modules && {_OWN_PEERS}" if nearest else "true"
    settings = registries.npmrc(order.folder, order.users_files)
    files = {"package.json": json.dumps({"dependencies": wanted}), ".npmrc": settings}
    return Script(f"{NPM} && {link}", NPM_VARIABLES | registries.npm_variables(order.tools.setup), files, layer)


def _go(order: Order) -> Script:
    files = {path: text for path, text in order.users_files.items() if re.search(r"(^|/)go\.(mod|sum)$", path)}
    known = {*_GO_HOSTS.split(), *re.findall(r"(?m)^([\w.-]+)/\S+ v", "\n".join(files.values()))}
    if unknown := [one.name for one in order.packages if one.name.partition("/")[0] not in known]:
        raise Refusal(f"{unknown[0]} is not on a well-known host, nor on one that the project uses already.")
    cache, folder = str(order.root / "go"), shlex.quote(f"./{order.folder}")
    variables = {"GOMODCACHE": cache, "theirs": order.tools.variables.get("GOMODCACHE", ""), "GOFLAGS": "-modcacherw"}
    variables |= {"GOVCS": "*:off", "GOTOOLCHAIN": "local"}
    return Script(
        _with_arguments(order, f"mkdir -p {folder} && cd {folder} || exit\n{_GO}"),
        variables | registries.go_variables(order.tools.setup),
        files,
        lambda: Layer(root=str(order.root), variables={"GOMODCACHE": cache}),
    )


def _cargo(order: Order) -> Script:
    """The project's own crates and lock take part, so that the versions fetched are those that it will choose."""
    users = order.users_files
    own = manifest_or_empty("Cargo.toml", users.get("Cargo.toml", "")).dependencies
    lines = [
        f"{one.name} = {{ version = {json.dumps(one.wanted or '*')}, features = {json.dumps(one.features)} }}"
        for one in {one.name: one for one in (*sorted(own), *order.packages)}.values()
    ]
    theirs, home = order.tools.variables.get("CARGO_HOME", ""), str(order.root / "cargo")
    files = {
        "Cargo.toml": "\n".join(['[package]\nname = "anthill-added"\nversion = "0.0.0"\n[dependencies]', *lines]),
        "src/lib.rs": "",
        "../cargo/config.toml": cargo_config(Path(theirs)) if theirs else "",
    }
    files |= {"Cargo.lock": users["Cargo.lock"]} if "Cargo.lock" in users else {}
    layer = Layer(root=str(order.root), variables={"CARGO_HOME": home})
    return Script(_CARGO, {"CARGO_HOME": home, "theirs": theirs}, files, lambda: layer)


def is_the_projects(path: str, tools: Prepared) -> bool:
    return bool(tools.origin and Path(os.path.realpath(path)).is_relative_to(tools.origin))


def _with_arguments(order: Order, script: str) -> str:
    return f"set -- {shlex.join(map(str, order.packages))}\n{script}"


INSTALLERS: dict[Registry, Callable[[Order], Script]] = {"python": _python, "npm": _npm, "go": _go, "cargo": _cargo}
