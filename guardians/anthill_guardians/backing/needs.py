"""Tells the commands that only look at files, and so need not wait for a database to start."""

import re
import shlex

_FILE_TOOLS = {
    *("ls", "cat", "head", "tail", "wc", "nl", "grep", "egrep", "rg", "find", "tree", "sed", "sort", "uniq", "cut"),
    *("diff", "file", "stat", "pwd", "cd", "echo", "printf", "mkdir", "rm", "mv", "cp", "touch", "chmod", "which"),
}
_GIT_COMMANDS = {"diff", "status", "log", "show", "grep", "ls-files", "blame", "apply", "checkout", "restore", "mv"}
_HIDES_A_COMMAND = re.compile(r"[$<>]\(|`|\n|\s-(exec|ok)|/dev/(tcp|udp)")


def may_use_services(command: str) -> bool:
    """In doubt, it may."""
    lexer = shlex.shlex(command := command.strip(), posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        words = [";", *lexer, "", ""]
    except ValueError:
        return True
    starts = (words[at + 1 : at + 3] for at, word in enumerate(words) if re.fullmatch(r"[;&|()]+", word))
    return bool(_HIDES_A_COMMAND.search(command)) or not all(
        program in _FILE_TOOLS or (program == "git" and argument in _GIT_COMMANDS) for program, argument in starts
    )
