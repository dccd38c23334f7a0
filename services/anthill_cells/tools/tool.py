"""The base class of an agent's tools, and what a call has to work with."""

from dataclasses import dataclass
from typing import Any, ClassVar

from pydantic import AliasChoices, BaseModel, ConfigDict, Field

from anthill.base.errors import AnthillError
from anthill.clients.agent_tree import AgentTreeClient
from anthill.clients.tree import TreeClient
from anthill.contracts.guardians.trees import LinesRequest, SaveRequest
from anthill.contracts.turn.turns import Action, AgentFormat
from anthill.source.languages import grammar_of, syntax_error_line


@dataclass
class CallContext:
    files: AgentTreeClient
    outside: TreeClient
    commit: str
    """A tool that changes the tree sets it."""
    judged: str
    """The last commit that the gate has seen."""
    key: str
    """The same when a crash makes the call run again, so that it repeats no outside effect."""
    room: int
    """Characters for the result."""
    remark: str = ""
    """How it went, for the call's line."""
    has_failed: bool = False
    """A call of this reply was refused, or a command failed. The ant must see that before it submits."""
    submitted: str | None = None
    caveat: str = ""
    changed_manifest: bool = False

    async def text(self, path: str) -> str | None:
        """None if there is no such file."""
        try:
            lines = await self.files.lines(LinesRequest(commit=self.commit, path=path))
        except AnthillError as error:
            if error.code == "FILE_NOT_FOUND":
                return None
            raise
        return None if lines.is_folder else lines.text

    async def save(self, files: dict[str, str]) -> str:
        """Returns any warning."""
        saved = await self.files.save(SaveRequest(commit=self.commit, files=files))
        self.commit, self.changed_manifest = saved.commit, saved.changes_manifest
        return "".join(f"\n{path} is ignored or temporary, and will not be submitted." for path in saved.left_out)

    def fitted(self, text: str) -> str:
        return text if len(text) <= self.room else f"{text[: self.room]}\n[cut short]"


class Tool(BaseModel):
    """One call. The class's name is the tool's, its docstring describes it, and its fields are the arguments."""

    model_config = ConfigDict(use_attribute_docstrings=True, coerce_numbers_to_str=True)

    action: ClassVar[Action | None] = None
    """What the ant's caste must be allowed."""

    @classmethod
    def describe(cls, form: AgentFormat) -> str:
        return cls.__doc__ or ""

    @property
    def subject(self) -> str:
        """What follows its name in the call's line."""
        return str(next(iter(self))[1])

    async def run(self, context: CallContext) -> str:
        """Returns the result for the ant. An `AnthillError` that is the call's fault is shown to the ant too."""
        raise NotImplementedError


def named(*names: str, **options: Any) -> Any:
    """An argument, with the other names that models learnt for it."""
    return Field(validation_alias=AliasChoices(*names), **options)


def syntax_warning(path: str, new: str, old: str = "") -> str:
    language = grammar_of(path)  # C's grammar takes many uses of macros for errors
    if (
        language
        and language != "c"
        and (line := syntax_error_line(language, new))
        and not syntax_error_line(language, old)
    ):
        return f"\nWarning: it seems to have a syntax error near line {line}."
    return ""


def numbered(lines: list[str], first: int) -> str:
    return "\n".join(f"{number}\t{line}" for number, line in enumerate(lines, first))
