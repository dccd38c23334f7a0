"""Finds the check of a project whose build tool has a standard way to run the tests."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from anthill_kernel.scenarios.builds.check.finding import scripts
from anthill_kernel.scenarios.builds.check.finding.folder import Folder, Found

_JVM, _C = (".java", ".kt", ".scala", ".groovy"), (".c", ".cc", ".cpp", ".cxx", ".h", ".hpp", ".f90")
_CMAKE = "cmake -S . -B build/anthill && cmake --build build/anthill -j 4 && ctest --test-dir build/anthill"
_TEST_SCRIPT = r"^(((scripts?|bin|tests?)/)?(run[_-]?)?(tests?|check)\.sh|scripts?/test|tests?/run\.sh)$"
_GRADLE = r"(build|settings)\.gradle(\.kts)?"


@dataclass(frozen=True)
class Builder:
    manifest: str
    """A pattern for its path."""
    command: str
    suffixes: tuple[str, ...]
    if_it_says: str = ""
    if_there_is: str = ""


BUILDERS = (
    Builder(r"Cargo\.toml", "cargo test --offline --workspace", (".rs",), if_it_says=r"(?m)^\[workspace"),
    Builder(r"Cargo\.toml", "cargo test --offline", (".rs",)),
    Builder(r"go\.mod", "go test ./...", (".go",)),
    Builder(r"go\.work", "go test $(go list -m -f '{{.Path}}/...')", (".go",)),
    Builder(r"pom\.xml", "mvn -o -B test", _JVM),
    Builder(r"pom\.xml", "sh mvnw -o -B test", _JVM, if_there_is="mvnw"),
    Builder(_GRADLE, "sh gradlew --offline test", _JVM, if_there_is="gradlew"),
    Builder(_GRADLE, "gradle --offline test", _JVM),
    Builder(r"build\.sbt", "sbt test", _JVM),
    Builder(
        r"CMakeLists\.txt", f"{_CMAKE} --output-on-failure", _C, if_it_says=r"(?i)enable_testing|\bCTest\b|add_test"
    ),
    Builder(r"meson\.build", "meson setup build/anthill && meson test -C build/anthill --print-errorlogs", _C),
    Builder(r"Makefile\.am", "sh configure && make -j 4 check", _C, if_there_is="configure"),
    Builder(r"Makefile\.am", "autoreconf -i && sh configure && make -j 4 check", _C, if_there_is="configure.ac"),
    Builder(r"Gemfile", "bundle exec rspec", (".rb",), if_there_is=".rspec"),
    Builder(r"Rakefile", "bundle exec rake test", (".rb",), if_it_says=r"(?i)test|rails", if_there_is="Gemfile"),
    Builder(r"Rakefile", "rake test", (".rb",), if_it_says=r"(?i)test"),
    Builder(r"\.rspec|spec/spec_helper\.rb", "rspec", (".rb",)),
    Builder(r"phpunit(\.dist)?\.xml(\.dist)?", "vendor/bin/phpunit", (".php",)),
    Builder(r"phpunit(\.dist)?\.xml(\.dist)?", "phpunit", (".php",)),
    Builder(r"(Makefile|Build)\.PL|cpanfile|dist\.ini", "prove -lr t", (".pm", ".pl")),
    Builder(r"deno\.jsonc?", "deno test -A", (".ts", ".js")),
    Builder(r"mix\.exs", "mix test", (".ex", ".exs")),
    Builder(r"[^/]+\.(slnx?|[cf]sproj)", "dotnet test", (".cs", ".fs")),
    Builder(r"Package\.swift", "swift test", (".swift",)),
    Builder(r"pubspec\.yaml", "flutter test", (".dart",), if_it_says="flutter"),
    Builder(r"pubspec\.yaml", "dart test", (".dart",)),
    Builder(r"build\.zig", "zig build test", (".zig",)),
    Builder(r"dune-project", "dune test", (".ml",)),
    Builder(r"[^/]+\.cabal", "cabal test --offline", (".hs",)),
)


def builder_checks(folder: Folder) -> Iterator[tuple[Found, tuple[str, ...]]]:
    """Each with the suffixes of the code that it tests."""
    near = [path for path in folder.paths if path.count("/") < 2]
    for builder in BUILDERS:
        manifest = next(filter(re.compile(builder.manifest).fullmatch, near), None)
        is_equipped = not builder.if_there_is or folder.first(builder.if_there_is)
        if manifest and is_equipped and re.search(builder.if_it_says, folder.text(manifest)):
            yield folder.found(builder.command, manifest), builder.suffixes


def task_checks(folder: Folder) -> Iterator[Found]:
    """The `test` or `check` of make and just, and a shell script that is named for running the tests."""
    for tool, names in (("make", scripts.MAKEFILES), ("just", scripts.JUSTFILES)):
        for target in ("test", "tests", "check"):
            steps = scripts.steps_of(command := f"{tool} {target}", folder)
            only_lints = scripts.lints(steps) and not scripts.runs_tests(steps)
            if target in scripts.recipes(folder, tool) and not (scripts.is_unfit(steps) or only_lints):
                yield folder.found(command, folder.first(*names))
    for path in folder.matching(_TEST_SCRIPT):
        if (text := folder.text(path)) and not scripts.is_unfit(scripts.split(re.sub(r"(?m)^[ \t]*#.*", "", text))):
            shell = "bash" if "bash" in text.partition("\n")[0] else "sh"
            yield folder.found(f"{shell} {path}" if path.endswith(".sh") else f"./{path}", path)
