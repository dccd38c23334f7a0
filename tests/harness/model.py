"""A model server whose replies come from a plain function. For tests and benchmarks only."""

import itertools
import json
import select
import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

AGENT_PROPS = {
    "total_slots": 8,
    "default_generation_settings": {"n_ctx": 65536},
    "chat_template_caps": {"supports_tools": True, "supports_tool_calls": True},
}
"""Those of a server for which `auto` chooses the agent mode."""
_ids = itertools.count(1)


@dataclass
class Reply:
    text: str = ""
    finish_reason: str | None = "stop"
    """None breaks the stream off."""
    seconds: float = 0
    status: int = 200
    usage: bool = True
    prompt_tokens: int | None = None
    headers: dict | None = None
    deltas: list | None = None
    """What is streamed in place of `text`."""


@dataclass
class Call:
    body: dict
    headers: dict
    number: int
    hung_up: float | None = None
    answered: bool = False

    @property
    def prompt(self):
        return "\n".join(message["content"] for message in self.body["messages"])

    @property
    def size(self):
        """The characters that a server would count."""
        calls = [message["tool_calls"] for message in self.messages if message.get("tool_calls")]
        return len(self.prompt) + sum(len(json.dumps(part)) for part in [*calls, *self.body.get("tools", [])])

    @property
    def messages(self):
        return self.body["messages"]

    @property
    def step(self):
        """How many replies its conversation has had."""
        return sum(message["role"] == "assistant" for message in self.messages)

    @property
    def told(self):
        """What followed the last reply: the tools' results, and any guidance."""
        last = max((at for at, message in enumerate(self.messages) if message["role"] == "assistant"), default=0)
        return "\n".join(message["content"] for message in self.messages[last + 1 :])

    @property
    def greedy(self):
        return self.body["temperature"] == 0


def block(path, code):
    return f"{path}\n```\n{code.strip(chr(10))}\n```\n"


def tool(name, **arguments):
    return name, json.dumps(arguments)


def calling(*calls, text="", reasoning="", **options):
    """A reply of native calls, each a name and its JSON, streamed in pieces as servers do."""
    deltas = [{"reasoning_content": reasoning}] * bool(reasoning) + [{"content": text}] * bool(text)
    for index, (name, arguments) in enumerate(calls):
        start = {"index": index, "id": f"call_{next(_ids)}", "type": "function", "function": {"name": name}}
        halves = arguments[: len(arguments) // 2], arguments[len(arguments) // 2 :]
        deltas += [{"tool_calls": [start]}]
        deltas += [{"tool_calls": [{"index": index, "function": {"arguments": half}}]} for half in halves]
    written = reasoning + text + "".join(arguments for _, arguments in calls)
    return Reply(written, **{"finish_reason": "tool_calls", "deltas": deltas, **options})


def review(*missing):
    parts = [{"part": "The goal", "done": True}, *({"part": part, "done": False} for part in missing)]
    return json.dumps({"parts": parts})


def by_step(*replies):
    """A script that gives each conversation these replies in order, and then repeats the last."""
    return lambda call: replies[min(call.step, len(replies) - 1)]


def in_turn(*replies):
    """A script that gives these replies in order, and then repeats the last."""
    return lambda call: replies[min(call.number, len(replies) - 1)]


class ScriptedModel(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.lock = threading.Lock()
        self.reset()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def reset(self):
        self.script = in_turn("I have nothing to say.")
        self.calls = []
        self.reviewer, self.reviews = in_turn(review()), []
        """Reviews of an agent's work are answered and counted apart from the other calls."""
        self.props = {"total_slots": 8, "default_generation_settings": {"n_ctx": 8192}}
        self.loading_for = 0
        """How many requests are still answered with llama.cpp's "Loading model"."""
        self.at_work, self.most_busy = set(), 0

    @property
    def busy(self):
        return len(self.at_work)

    def close(self):
        self.shutdown()
        self.server_close()

    def reopen(self):
        """On the same port, after `close`."""
        self.socket = socket.create_server(self.server_address, backlog=self.request_queue_size)
        threading.Thread(target=self.serve_forever, daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        if self.server.loading_for > 0:
            self.server.loading_for -= 1
            self._send(503, json.dumps({"error": {"message": "Loading model", "type": "unavailable_error"}}))
        else:
            self._send(200, json.dumps(self.server.props if self.path == "/props" else {"data": [{"id": "scripted"}]}))

    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not self.path.endswith("/chat/completions"):
            self._send(404, "{}")
            return
        with server.lock:
            is_review = '{"parts":' in str(body.get("messages", [])[:1])
            script, calls = (server.reviewer, server.reviews) if is_review else (server.script, server.calls)
            calls.append(call := Call(body, dict(self.headers), len(calls)))
            server.at_work.add(self)
            server.most_busy = max(server.most_busy, server.busy)
        reply = script(call)
        reply = Reply(reply) if isinstance(reply, str) else reply
        hung_up = select.select([self.connection], [], [], reply.seconds)[0]
        with server.lock:
            server.at_work.discard(self)  # it may be from before a reset
        if hung_up:
            call.hung_up = time.monotonic()
            return
        call.answered = True
        if reply.status != 200:
            self._send(reply.status, reply.text, headers=reply.headers)
            return
        written = min(len(reply.text) // 4, body.get("max_tokens", 10**9))
        chunks = [{"choices": [{"delta": delta}]} for delta in reply.deltas or [{"content": reply.text}]]
        if reply.finish_reason:
            chunks.append({"choices": [{"delta": {}, "finish_reason": reply.finish_reason}]})
        if reply.finish_reason and reply.usage:
            usage = {"prompt_tokens": reply.prompt_tokens or call.size // 4, "completion_tokens": written}
            chunks.append({"choices": [], "usage": usage})
        self._send(200, "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks), "text/event-stream")

    def _send(self, status, text, kind="application/json", headers=None):
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in {"Content-Type": kind, **(headers or {})}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(text.encode())
