"""The schema of providers.yaml."""

import re
from fnmatch import fnmatchcase
from functools import cache
from typing import Annotated, Any, Literal

import jmespath
import yaml
from pydantic import AfterValidator, Field, PositiveInt, RootModel

from anthill.base.config_files import Entry, read_shipped

GENERIC = "generic"
_BUDGETED = ("n", "max_tokens", "max_completion_tokens")


def _compiles(expression: str) -> str:
    jmespath.compile(expression)
    return expression


def _is_not_budgeted(field: str) -> str:
    if field in _BUDGETED:
        raise ValueError(f"{field} may not be changed silently, since budgets rest on it")
    return field


Query = Annotated[str, AfterValidator(_compiles)]
Address = Annotated[str, Field(pattern=r"^\{(api|root)\}/")]
Changeable = Annotated[str, AfterValidator(_is_not_budgeted)]


class Reading(Entry):
    """Something that a page reveals. A value comes alone, or in rows of a model's names and then its value."""

    at: Address
    read: Query
    posts_model: bool = False
    """The page is asked for by a POST that names the model, and not by a GET."""


class CountStep(Entry):
    """A POST whose body is made from the last step's result, or at first from the request."""

    at: Address
    send: Query = "@"
    read: Query = "@"


class ErrorRule(Entry):
    """An error is of this kind if both its status and its body match."""

    kind: Literal[
        "overflow", "billing", "throttled", "loading", "crowded", "no_tools", "malformed_call", "refused", "long_reply"
    ]
    status: list[int] = []
    says: re.Pattern[str] = re.compile("")
    window: re.Pattern[str] | None = None
    prompt_tokens: re.Pattern[str] | None = None
    retry_after: re.Pattern[str] | None = None
    max_reply: re.Pattern[str] | None = None


class Quirks(Entry):
    """How a request must be changed."""

    reply_limit: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    most_choices: PositiveInt | None = None
    only_streams: bool = False
    counts_each_choice: bool = False
    """Its usage is that of one choice, so a call for several is streamed, and added up."""
    refuse: dict[str, str] = {}
    """Fields that would get round a budget or the allowlist, each with what to do instead."""
    lift: dict[Changeable, Query] = {}
    """Fields to fill from elsewhere in the request."""
    defaults: dict[Changeable, Any] = {}
    drop: list[Changeable] = []
    clamp: dict[Changeable, tuple[float, float]] = {}
    thinking_limit: str | None = None
    """A limit on thinking that the reply's limit does not cover. The two then share it."""
    thinking_off: dict[Changeable, Any] = {}
    thinking_on: dict[Changeable, Any] = {"reasoning_effort": "{effort}"}
    """For a turn that asks for an effort: low, medium or high."""
    with_tools: dict[Changeable, Any] = {}
    """Fields for a request that has tools, unless its caller set them. They win over the switches for thinking."""
    cache_surcharge: float = Field(1, ge=1)
    """How many times its price a prompt may cost, if `with_tools` has it cached. That much more is reserved."""
    reasoning_in: list[str] | None = None
    """The fields in which it reads an earlier reply's reasoning, if that is known."""
    first_call_defaults: dict[str, Any] = {}
    """Fields that it demands on an earlier reply's first tool call, which another model's reply lacks."""
    conversation_field: str | None = None
    """A field that keeps an agent's calls with the machine that has its prompt cached."""


class Provider(Entry):
    url: str | None = None
    hosts: list[str] = []
    paid: bool = False
    recognise: list[Reading] = []
    survey_headers: dict[str, str] = {}
    window: list[Reading] = []
    slots: list[Reading] = []
    tools: list[Reading] = []
    parameters: list[Reading] = []
    max_reply: list[Reading] = []
    may_share: Reading | None = None
    assumed_window: PositiveInt
    assumed_slots: PositiveInt
    prefill: bool = False
    cuts_silently: bool = False
    answers_to_any_name: bool = False
    ends_at_bad_call: bool = False
    spellings: list[str] = []
    count: list[CountStep] = []
    request: Quirks = Quirks()
    models: dict[re.Pattern[str], Quirks] = {}
    """For the models that match, each key replaces the one in `request`. Later patterns win."""
    errors: list[ErrorRule] = []
    agent_errors: list[ErrorRule] = []

    def quirks(self, model: str) -> Quirks:
        quirks = self.request
        for pattern, own in self.models.items():
            if pattern.search(model):
                quirks = quirks.model_copy(update={key: getattr(own, key) for key in own.model_fields_set})
        return quirks


@cache
def providers() -> dict[str, Provider]:
    # With YAML's own types: some of its values are sent to a server as they are.
    return read_shipped("providers.yaml", RootModel[dict[str, Provider]], yaml.safe_load).root


def provider_at(host: str) -> str | None:
    host = host.lower().rstrip(".")
    return next((name for name, entry in providers().items() if any(fnmatchcase(host, h) for h in entry.hosts)), None)
