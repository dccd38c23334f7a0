"""Part of the pytest probe: records how tests call the project's functions, then calls them with varied inputs."""

from __future__ import annotations

import copy
import gc
import inspect
from contextlib import suppress
from types import FrameType, FunctionType
from typing import Any

from .inputs import answer, brief, variations

MAX_CALLS = 8
INPUTS = 32


class CallRecorder:
    def __init__(self) -> None:
        self._calls: dict[str, tuple[FunctionType, list[Any], dict[str, Any]]] = {}

    def record_call(self, frame: FrameType) -> None:
        """Records the function and arguments of a frame that a test has just entered."""
        code = frame.f_code
        is_resumed = frame.f_lineno != code.co_firstlineno
        is_async = code.co_flags & (inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR)
        if len(self._calls) == MAX_CALLS or is_resumed or is_async or code.co_name.startswith(("<", "__")):
            return
        with suppress(Exception):  # an argument that cannot be copied, such as an open file, cannot be varied
            function = next(owner for owner in gc.get_referrers(code) if isinstance(owner, FunctionType))
            arguments, keywords = copy.deepcopy(_passed_arguments(function, frame.f_locals))
            self._calls[_call_text(function, arguments, keywords)] = function, arguments, keywords

    def answers(self) -> dict[str, str | None]:
        found = {}
        for function, given, keywords in self._calls.values():
            for arguments in variations(given, INPUTS // len(self._calls)):
                if (title := _call_text(function, arguments, keywords)) not in found:
                    found[title] = answer(function, arguments, copy.deepcopy(keywords))
        return found


def _passed_arguments(function: FunctionType, values: dict[str, Any]) -> tuple[list[Any], dict[str, Any]]:
    """Leaves out arguments at their defaults, since one candidate may have a parameter that another lacks."""
    signature = inspect.signature(function, follow_wrapped=False)
    given = {name: values[name] for name, one in signature.parameters.items() if values[name] is not one.default}
    bound = signature.bind_partial()
    bound.arguments.update(given)
    return list(bound.args), bound.kwargs


def _call_text(function: FunctionType, arguments: list[Any], keywords: dict[str, Any]) -> str:
    named = (f"{name}={brief(value)}" for name, value in keywords.items())
    return f"{function.__qualname__}({', '.join([*map(brief, arguments), *named])})"[:400]
