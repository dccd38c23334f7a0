"""From files to passages, and from passages to a prompt."""

import asyncio

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anthill.base.errors import AnthillError
from anthill.contracts.kernel.documents import MAX_CHARACTERS, MAX_PAGES
from anthill.contracts.turn.models import estimate_tokens
from anthill_kernel.mechanisms.documents import reader
from anthill_kernel.mechanisms.documents.extracting import MAX_STREAM_BYTES, extract, kind_of
from anthill_kernel.mechanisms.documents.splitting import PASSAGE_TOKENS, split
from tests.kernel.mechanisms.documents.pdfs import pdf

MANUAL = "Préface\n\n# Shop\n## Tax\nIt is 7%.\n\n```sh\n# no heading\n```\n\n## Post\nFree.\n\nBye\n===\nSo long."
CODE = "import os\nA = 1\n\n# Adds.\ndef add():\n    pass\nB = 2\nclass Box:\n    size = 1\n\n    def open(self): ...\n"
SCRAPS = [
    "\n",
    "\n\n",
    "\f",
    "# ",
    "## h\n",
    "===\n",
    "```\n",
    "> ",
    "def f():\n",
    "class C:\n",
    "    ",
    "{",
    "}",
    ". ",
]
SCRAPS += ["function f() {", "word " * 70, "x" * 900, " " * 1300, "漢" * 90, "\u2003" * 70, "7" * 210, "\x85"]


def passages(name, content):
    found = extract(name, kind_of(name), content.encode() if isinstance(content, str) else content)
    return [(one.page or (one.heading, one.first_line), found.text[one.start : one.end]) for one in found.spans]


@settings(max_examples=60)
@given(
    st.lists(st.sampled_from(SCRAPS) | st.text(max_size=8), max_size=25).map("".join),
    st.sampled_from(["a.md", "a.py", "a.ts", "a.go", "a.txt", "a.pdf"]),
)
def test_no_text_is_lost_or_repeated_and_every_passage_is_small(text, name):
    text = text.replace("\r", "")
    spans = list(split(text, kind_of(name), name))
    pieces = [text[span.start : span.end] for span in spans]
    assert "".join("".join(pieces).split()) == "".join(text.split())
    for span, piece in zip(spans, pieces, strict=True):
        assert piece.strip() and estimate_tokens(piece) <= PASSAGE_TOKENS
        if name == "a.pdf":
            assert piece in text.split("\f")[span.page - 1]
        else:
            assert piece in "\n".join(text.split("\n")[span.first_line - 1 : span.last_line])


def test_each_kind_is_split_by_its_own_structure():
    assert passages("Manual.MD", MANUAL) == [
        ((None, 1), "Préface"),
        (("Shop > Tax", 3), "# Shop\n## Tax\nIt is 7%.\n\n```sh\n# no heading\n```"),
        (("Shop > Post", 11), "## Post\nFree."),
        (("Bye", 14), "Bye\n===\nSo long."),
    ]
    places = [(None, 1), ("add", 4), (None, 7), ("Box", 8), ("Box.open", 11)]
    assert [place for place, _ in passages("box.py", CODE)] == places
    paragraph = "One line of it.\n" * 20 + "The end."
    assert passages("a.txt", f"{paragraph}\n\n{paragraph}") == [((None, 1), paragraph), ((None, 23), paragraph)]
    assert passages("a.pdf", pdf("Café", "", "Three")) == [(1, "Café"), (3, "Three")]
    assert passages("a.pdf", pdf("Only editing is locked", password="")) == [(1, "Only editing is locked")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_files_as_people_save_them_read_like_clean_ones(encoding, line_end):
    assert passages("a.md", f"\ufeff{MANUAL}".replace("\n", line_end).encode(encoding)) == passages("a.md", MANUAL)


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.txt", lambda: "one\ncafé au lait".encode("cp1252"), "not UTF-8 text, in line 2"),
        ("a.txt", lambda: "plain".encode("utf-16-le"), "no byte-order mark"),
        ("a.txt", lambda: " \r\n", "has no text"),
        ("a.txt", lambda: "x" * (MAX_CHARACTERS + 1), "more than 1,000,000 characters"),
        ("a.md", lambda: "# a\n" * 2001, "more than 2,000 passages"),
        ("a.pdf", lambda: pdf("", ""), "OCR"),
        ("a.pdf", lambda: pdf("x", password="pw"), "encrypted"),
        ("a.pdf", lambda: pdf("x")[:200], "damaged"),
        ("a.pdf", lambda: pdf("x", padding=MAX_STREAM_BYTES), "expands too far"),
        ("a.pdf", lambda: pdf(*[""] * (MAX_PAGES + 1)), "501 pages"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(name, make, cause):
    with pytest.raises(AnthillError, match=f"^{name} .*{cause}"):
        passages(name, make())


async def test_a_child_that_runs_out_of_time_is_ended_and_a_crowd_is_turned_away(monkeypatch):
    monkeypatch.setattr(reader, "_SECONDS", 0)
    monkeypatch.setattr(reader, "_MOST_WAITING", 0)
    one = reader.Reader()
    errors = await asyncio.gather(*(one.read("a.pdf", "pdf", pdf("x")) for _ in range(3)), return_exceptions=True)
    assert [error.code for error in errors] == ["DOCUMENT_UNREADABLE"] * 2 + ["TOO_MANY_UPLOADS"]
    assert "30 s of processor time and 512 MiB" in str(errors[0])
