import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from anthill.base.errors import Refusal
from anthill_guardians.texts import as_bytes, as_text

PIECES = [b"\n", b"\r\n", b"\r", b"a", b"b", b" ", b"\xe9", b"\xc3\xa9", b"\x85", b"\xef\xbb\xbf", b"# coding: cp932\n"]


@given(st.lists(st.sampled_from(PIECES), max_size=20).map(b"".join), st.integers(0, 20))
@example(b"b\na\r\na\n", 0)
def test_a_file_keeps_every_byte_around_a_new_word(content, at):
    text = as_text(content)
    assert as_bytes(text, content, "a") == content
    if (at := text.find("a", at)) >= 0:
        assert as_bytes(f"{text[:at]}WORD{text[at:]}", content, "a").replace(b"WORD", b"") == content


@pytest.mark.parametrize(("encoding", "word"), [("latin-1", "über"), ("cp1251", "мир"), ("shift_jis", "表示")])
def test_a_file_that_names_its_encoding_is_shown_and_written_in_it(encoding, word):
    text = f"# coding: {encoding}\nA = '{word[0]}'\n"
    assert as_text(text.encode(encoding)) == text
    assert as_bytes(f"{text}B = '{word}'\n", text.encode(encoding), "a") == f"{text}B = '{word}'\n".encode(encoding)


@pytest.mark.parametrize(
    ("content", "text", "reason"),
    [
        (b"# coding: latin-1\n", "# coding: latin-1\n€\n", "iso-8859-1, which cannot hold '€'"),
        (b"\xe9\n", "é\nü\n", "names no encoding, so 'ü' cannot be added"),
        (b"# coding: utf-8\n\xc3\xa9\n", "# coding: latin-1\né\n", "would read differently"),
    ],
)
def test_what_a_file_cannot_hold_is_refused(content, text, reason):
    with pytest.raises(Refusal, match=reason):
        as_bytes(text, content, "a")


@pytest.mark.parametrize("content", ["a\n".encode("utf-16"), "表示".encode("utf-16"), b"\xff\xd8\x01\x02"])
def test_utf_16_and_binary_files_have_no_text(content):
    assert as_text(content) is None


@given(
    st.lists(st.sampled_from([b"a\n", b"a\r\n", b"\n", b"b\r\n"]), max_size=12),
    st.lists(st.integers(0, 12), max_size=3),
)
def test_lines_that_repeat_keep_their_own_ends_around_new_ones(lines, places):
    content = b"".join(lines)
    for at in places:
        lines.insert(at, b"new\n")
    assert re.sub(rb"new\r?\n", b"", as_bytes(as_text(b"".join(lines)), content, "a")) == content


def test_a_long_file_with_mixed_line_ends_takes_an_edit_of_any_size():
    content = b"".join(b"a%d\nkept%d\r\n" % (row, row) for row in range(3000))
    assert as_bytes("new\n" + as_text(content).replace("a", "b"), b"\n" + content, "a") == b"new\n" + content.replace(
        b"a", b"b"
    )


def test_a_blank_line_keeps_its_end_among_many_new_ones():
    content, new = b"a\n\r\nb\n" + b"\n" * 20 + b"c\n", "".join(f"new{row}\n" for row in range(20))
    text = as_text(content).replace("a\n\n", f"a\n{new}\n{new}").replace("c", "new0\nc")
    assert re.sub(rb"new\d+\r?\n", b"", as_bytes(text, content, "a")) == content
