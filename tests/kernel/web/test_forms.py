"""The reader of multipart forms, against what a client writes."""

import asyncio

import httpx2 as httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from anthill.base.errors import AnthillError
from anthill_kernel.web.forms import parts_of

KIND = "multipart/form-data; boundary=edge"
CONTENT = st.lists(st.sampled_from([b"\r\n", b"--", b"-edge", b"\r\n--edg", b"\0", b"text"]), max_size=6).map(b"".join)
FILES = st.lists(
    st.tuples(st.text('aé蟻 ";=\\', min_size=1), CONTENT.filter(lambda content: b"--edge" not in content)),
    min_size=1,
    max_size=3,
)


def written(files):
    parts = [("document", file) for file in files]
    return httpx.Request("POST", "http://localhost", files=parts, headers={"Content-Type": KIND}).read()


def read(body, size, kind=KIND):
    async def chunks():
        for at in range(0, len(body), size):
            yield body[at : at + size]

    async def files():
        return [
            (part.filename, b"".join([piece async for piece in part.content]))
            async for part in parts_of(kind, chunks())
        ]

    return asyncio.run(files())


@given(FILES.filter(lambda files: not any(name.startswith("\\") for name, _ in files)), st.integers(1, 300))
def test_each_file_comes_out_as_it_went_in_however_the_body_is_split(files, size):
    assert read(written(files), size) == files


@given(FILES, st.integers(1, 300), st.data())
def test_a_form_that_is_cut_anywhere_is_refused(files, size, data):
    body = written(files).rstrip()
    with pytest.raises(AnthillError, match="cut short"):
        read(body[: data.draw(st.integers(0, len(body) - 1))], size)


@pytest.mark.parametrize("kind", [None, "application/json", "multipart/form-data", KIND])
def test_what_is_no_form_is_refused(kind):
    with pytest.raises(AnthillError, match=r"^body: "):
        read(b'{"task": "Mend add"}', 100, kind)
