"""Finds the command that AGENTS.md or CLAUDE.md gives for running all the tests."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt

from anthill_kernel.scenarios.builds.check.finding import scripts
from anthill_kernel.scenarios.builds.check.finding.folder import Folder, Found
from anthill_kernel.scenarios.builds.locate.instructions import governing
from anthill_kernel.scenarios.builds.locate.paths import is_code

MAX_CHARACTERS = 100_000
_MAX_COMMANDS = 300
_NOT_FOR_US = re.compile(
    r"\b(single|specific|one|individual|particular|only|subset|watch\w*|never|not|don.t|avoid|instead of|coverage"
    r"|e2e|end.to.end|integration|bench\w*|debug\w*|updat\w+|fuzz\w*|slow)\b",
    re.IGNORECASE,
)
_FOR_ALL = re.compile(r"\b(all|full|whole|entire|every)\b", re.IGNORECASE)
_PICKS_TESTS = re.compile(
    r"::|<[\w /.|-]+>|\[[\w /.|-]+\]|\{\w+\}|(?<!/)\.\.\.|…|path/to|\$\{?[A-Z]|-Dtest="
    r"| (-[ktg]|--?(run|grep|filter|tests|testNamePattern|lf|last-failed|help|version|collect-only|co|bench))[ =]"
    r"(?!['\"]not )|\bcargo test( -[\w-]+)* (-p|--package|--test|\w)"
)


def from_instructions(root: Folder) -> Iterator[Found]:
    for path, text in governing(root.codebase, ()).items():
        offered = [*_commands(text[:MAX_CHARACTERS])][:_MAX_COMMANDS]
        fit = [(command, words) for command, words in offered if _runs_all_tests(command, words, root)]
        fit.sort(key=lambda one: (not _FOR_ALL.search(one[1]), " " not in one[0]))
        yield from (Found(command, path) for command, _ in fit[:1])


def _commands(text: str) -> Iterator[tuple[str, str]]:
    """Each piece of code, with the words that say what it is for."""
    before = ""
    for token in MarkdownIt().parse(text):
        if token.type == "inline":
            before = token.content
            for clause in re.split(r"(?<=[.;])\s+|\n", token.content):
                words = re.sub(r"`[^`]*`", "", clause)
                yield from ((code.strip(), words) for code in re.findall(r"`([^`]+)`", clause))
        elif token.type in ("fence", "code_block"):
            yield from _lines(token.content, before[-200:].rpartition(". ")[2])


def _lines(block: str, introduction: str) -> Iterator[tuple[str, str]]:
    above, enter = introduction, ""
    for line in block.replace("\\\n", " ").split("\n"):
        command, _, comment = f" {line}".partition(" #")
        command = " ".join(command.split()).removeprefix("$ ")
        if re.fullmatch(r"cd [\w./-]+", command):
            enter = f"{command} && "
        elif command:
            yield enter + command, comment or above
        elif comment:
            above = comment


def _runs_all_tests(command: str, words: str, root: Folder) -> bool:
    if len(command) > scripts.MAX_COMMAND or _NOT_FOR_US.search(words) or _PICKS_TESTS.search(f"{command} "):
        return False
    if " " not in command and not (command.startswith("./") or re.search(r"(?i)\brun", words)):
        return False  # a tool's or a file's name
    inside = re.match(r"cd (?:\./)?([\w./-]+?)/? &&", command)
    steps = scripts.steps_of(command, Folder(root.codebase, f"{inside[1]}/") if inside else root)
    runners = [step for step in scripts.split(command) if scripts.is_runner(step) or re.match("npm|pnpm|yarn", step)]
    if any(
        is_code(word) and re.search("test|spec", word) and "*" not in word
        for one in runners
        for word in one.split()[1:]
    ):
        return False
    is_a_test_script = re.search(r"\b(npm|pnpm|yarn|make|just|task)( run)? test$", command)
    return bool(is_a_test_script or scripts.runs_tests(steps)) and not (scripts.is_unfit(steps) or scripts.lints(steps))
