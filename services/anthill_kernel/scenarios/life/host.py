"""Serves the project in this folder on $PORT. Anthill copies it there, so it uses only the standard library.

Each public function gets a form on the front page, and a route that answers in JSON: /NAME?ARGUMENT=VALUE.
A project that defines a WSGI `application` is served by that instead.
"""

import ast
import importlib
import inspect
import json
import os
from collections.abc import Callable, Iterable
from html import escape
from pathlib import Path
from socketserver import ThreadingMixIn
from typing import Any
from urllib.parse import parse_qsl
from wsgiref.simple_server import WSGIServer, make_server
from wsgiref.types import StartResponse, WSGIEnvironment

Function = Callable[..., Any]

_STYLE = """
:root { color-scheme: light dark } body { font: 16px/1.5 system-ui, sans-serif; max-width: 42rem; margin: 2rem auto;
padding: 0 1rem } form { border: 1px solid #8886; border-radius: 8px; padding: 1rem; margin: 1rem 0 } h2 { margin: 0;
font: bold 1.1rem monospace } label { display: inline-grid } label, button { margin: .25rem .75rem 0 0;
vertical-align: bottom } input, button { font: inherit; padding: .25rem .5rem }
output { display: block; margin-top: .5rem; font: bold 1.2rem monospace; white-space: pre-wrap;
overflow-wrap: anywhere } footer { opacity: .7 }"""


class _Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True


class Front:
    def __init__(self, about: dict[str, str], functions: dict[str, Function]) -> None:
        self._about = about
        self._functions = functions

    def __call__(self, request: WSGIEnvironment, respond: StartResponse) -> Iterable[bytes]:
        name, given = request["PATH_INFO"].strip("/"), dict(parse_qsl(request["QUERY_STRING"]))
        status, answer = "200 OK", dict[str, Any]()
        if name and name not in self._functions:
            status, answer = "404 Not Found", {"error": f"The functions are: {', '.join(self._functions)}."}
        elif name:
            try:
                answer = {"result": _call(self._functions[name], given)}
            except Exception as error:
                status, answer = "400 Bad Request", {"error": f"{type(error).__name__}: {error}"}
        if name and "text/html" not in request.get("HTTP_ACCEPT", ""):
            respond(status, [("Content-Type", "application/json")])
            return [json.dumps(answer, default=str, skipkeys=True).encode()]
        respond(status, [("Content-Type", "text/html; charset=utf-8")])
        return [self._page(name, given, answer).encode(errors="replace")]

    def _page(self, called: str, given: dict[str, str], answer: dict[str, Any]) -> str:
        name, description, owner = (escape(self._about[key]) for key in ("name", "description", "owner"))
        forms = (
            _form(key, function, *((given, answer) if key == called else ({}, {})))
            for key, function in self._functions.items()
        )
        return (
            f'<!doctype html><html lang="en"><meta name="viewport" content="width=device-width"><title>{name}</title>'
            f"<style>{_STYLE}</style><h1>{name}</h1><p>{description}</p>{''.join(forms)}"
            f"<footer>Written by {owner}, an ant of Anthill. It has passed only the tests that the ant wrote.</footer>"
        )


def _form(name: str, function: Function, given: dict[str, str], answer: dict[str, Any]) -> str:
    fields = "".join(
        f'<label>{escape(key)}<input name="{escape(key)}" value="{escape(given.get(key, ""))}"></label>'
        for key in inspect.signature(function).parameters
    )
    summary = escape((inspect.getdoc(function) or "").partition("\n\n")[0])
    result = "".join(f"<output>{escape(str(value))}</output>" for value in answer.values())
    title = escape(name)
    return f'<form action="{title}"><h2>{title}</h2><p>{summary}</p>{fields}<button>Run</button>{result}</form>'


def _call(function: Function, given: dict[str, str]) -> Any:
    texts = {key for key, parameter in inspect.signature(function).parameters.items() if parameter.annotation is str}
    return function(**{key: text if key in texts else _value(text) for key, text in given.items()})


def _value(text: str) -> Any:
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return text


def main() -> None:
    folder = Path(__file__).parent
    modules = [importlib.import_module(path.stem) for path in sorted(folder.glob("[!_]*.py")) if not _is_test(path)]
    functions: dict[str, Function] = {
        name: function
        for module in modules
        for name, function in vars(module).items()
        if inspect.isfunction(function) and function.__module__ == module.__name__
        if name != "main" and not name.startswith(("_", "test_"))
    }
    if not functions:
        raise SystemExit("The project has no public function to serve.")
    application = functions.get("application") or Front(json.loads((folder / "_project.json").read_text()), functions)
    make_server("127.0.0.1", int(os.environ["PORT"]), application, _Server).serve_forever()


def _is_test(path: Path) -> bool:
    return "test" in path.stem.split("_") or path.stem in ("tests", "conftest")


if __name__ == "__main__":
    main()
