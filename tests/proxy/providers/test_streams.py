"""Streams, however the network splits them."""

import json
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anthill.base.chunks import Assembly
from anthill_proxy.providers.events import EventParser, TooLong
from anthill_proxy.providers.replies import decode
from tests.proxy.providers.replay import chunk

cuts = st.lists(st.integers(0, 400), max_size=30)


def split(whole, places):
    return [
        whole[start:end] for start, end in pairwise(sorted({0, len(whole), *(p % (len(whole) + 1) for p in places)}))
    ]


def parsed(pieces, **options):
    parser = EventParser(**options)
    return [event for piece in (*pieces, b"") for event in parser.feed(piece)]


@given(
    texts=st.lists(st.text(max_size=12), max_size=5),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    field=st.sampled_from(["data:", "data: "]),
    noise=st.sampled_from(["", ": ping\n\n", ": data: no\n", "event: message\nid: 3\n", "data:\n\n"]),
    indent=st.sampled_from([None, 1]),
    places=cuts,
)
def test_events_do_not_depend_on_splits_or_line_endings(texts, newline, field, noise, indent, places):
    bodies = [{"text": text} for text in texts]
    lines = [json.dumps(body, ensure_ascii=False, indent=indent).split("\n") for body in bodies]
    wire = "".join(noise + "".join(f"{field}{line}\n" for line in event) + "\n" for event in lines)
    wire = ("\ufeff" + wire.replace("\n", newline)).encode()
    for pieces in (split(wire, places), split(wire, range(len(wire)))):
        assert [decode(event) for event in parsed(pieces)] == bodies


@given(st.lists(st.sampled_from([b"data:", b"error:", b":", b" ", b"x", b"\xff", b"\r", b"\n"]), max_size=40), cuts)
def test_any_bytes_parse_alike_however_they_are_split(parts, places):
    wire = b"".join(parts)
    assert parsed(split(wire, places)) == parsed(split(wire, []))


@pytest.mark.parametrize("piece", [b"data: x", b"data: x\n", b": x"])
def test_an_endless_line_or_event_is_refused(piece):
    with pytest.raises(TooLong):
        parsed([piece] * 100, limit=100)


@given(st.text(min_size=1, max_size=20), st.lists(st.text(min_size=1, max_size=20), min_size=1, max_size=3), cuts)
def test_text_and_tool_calls_are_assembled_from_any_pieces(text, arguments, places):
    assembly = Assembly()
    for piece in split(text, places):
        assembly.add(chunk(role="assistant", content=piece))
    for index, argument in enumerate(arguments):
        assembly.add(chunk(tool_calls=[{"index": index, "id": f"c{index}", "function": {"name": "f"}}]))
        for piece in split(argument, places):
            assembly.add(chunk(content=None, tool_calls=[{"index": index, "id": "", "function": {"arguments": piece}}]))
    calls = [{"id": f"c{index}", "function": {"name": "f", "arguments": a}} for index, a in enumerate(arguments)]
    assert assembly.whole()["choices"][0]["message"] == {"role": "assistant", "content": text, "tool_calls": calls}
