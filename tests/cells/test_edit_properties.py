"""From a file's bytes, through a reply, to its new bytes: nothing outside an edit changes, and no edit is ignored."""

import json
from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle

from hypothesis import given
from hypothesis import strategies as st

from anthill.base.errors import Refusal
from anthill.contracts.turn.turns import Target
from anthill_guardians.merging import merge_definitions
from anthill_guardians.texts import as_bytes, as_text
from tests.cells.test_edits import apply
from tests.cells.test_whole_replies import search


@dataclass(frozen=True)
class Language:
    name: str
    path: str
    opening: str
    """With a character that is not ASCII."""
    parts: tuple[str, ...]
    """Each has one number, N, and most share a name with another."""
    owner: tuple[str, str] = ("", "")
    members: tuple[str, ...] = ()

    def text(self, numbers, gap="", *, whole=True):
        """The parts that have a number, by their place."""
        every = [part.replace("N", str(numbers[at])) if at in numbers else "" for at, part in enumerate(self.every)]
        parts, members = (list(filter(None, some)) for some in (every[: len(self.parts)], every[len(self.parts) :]))
        owned = [self.owner[0] + gap.join(members) + self.owner[1]] if members else []
        return gap.join([*([self.opening] if whole else []), *parts, *owned])

    @property
    def every(self):
        return self.parts + self.members


PYTHON = Language(
    "python",
    "jars.py",
    "# Für alle.\n\nimport abc\n",
    (
        "MOST = N\n",
        "@overload\ndef f(x: int) -> Literal[N]: ...\n",
        "@overload\ndef f(x: str) -> Literal[N]: ...\n",
        'def f(x):\n    """Use:\n\n```\nf(1)\n```\n    """\n    return N\n',
        "@f.register\ndef _(x: int):\n    return N\n",
        "@f.register\ndef _(x: str):\n    return N\n",
    ),
    ("class Jar:\n", ""),
    (
        "    @property\n    def size(self):\n        return N\n",
        "    @size.setter\n    def size(self, n):\n        self.n = N\n",
        "    @size.deleter\n    def size(self):\n        self.n = N\n",
    ),
)
TYPESCRIPT = Language(
    "typescript",
    "src/jars.ts",
    "// Für alle.\n\nimport './abc';\n",
    (
        "type f = N;\n",
        "function f(x: number): N;\n",
        "function f(x: string): N;\n",
        "function f(x: any) {\n  return N;\n}\n",
    ),
    ("class Jar {\n", "}\n"),
    (
        "  get size() {\n    return N;\n  }\n",
        "  set size(n) {\n    this.n = N;\n  }\n",
        "  static get size() {\n    return N;\n  }\n",
    ),
)
GO = Language(
    "go",
    "jars.go",
    "// Für alle.\n\npackage jars\n",
    tuple(f"func {receiver}Size() int {{\n\treturn N\n}}\n" for receiver in ("", "(a A) ", "(b *B) ", "(c C[T]) ")),
)
LANGUAGES = [PYTHON, TYPESCRIPT, GO]
gaps = st.sampled_from(["", "\n", "\n  \n"])


def numbered(language, first):
    places = st.sets(st.sampled_from(range(len(language.every))), min_size=1)
    return places.map(lambda chosen: {at: first + at for at in sorted(chosen)})


@st.composite
def savers(draw):
    """A way to save a text that gives its nth line the same end each time."""
    ends = draw(st.lists(st.sampled_from(["\n", "\r\n"]), min_size=1, max_size=5))
    encoding, last = draw(st.sampled_from(["utf-8", "utf-8-sig", "latin-1", "cp437"])), draw(st.booleans())

    def save(text):
        saved = "".join(line + end for line, end in zip(text.splitlines(), cycle(ends)))
        return (saved if last else saved.rstrip("\r\n")).encode(encoding)

    return save


def worded(form, language, old, changes, gap):
    path, numbers = language.path, old | changes
    quoted = [[language.every[at].replace("N", str(side[at]))[:-1] for side in (old, numbers)] for at in changes]
    if form == "search":
        return f"{path}\n" + "".join(search(*both) for both in quoted)
    if form == "diff":
        hunks = (
            "".join(f"{sign}{line}\n" for sign, text in zip("-+", both, strict=True) for line in text.split("\n"))
            for both in quoted
        )
        return f"```diff\n--- a/{path}\n+++ b/{path}\n@@\n" + "@@\n".join(hunks) + "```"
    if form == "call":
        return json.dumps(
            {"name": "write", "arguments": {"path": path, "content": language.text(changes, whole=False)}}
        )
    if form == "blocks":
        return "".join(f"{path}\n```\n{language.text({at: changes[at]}, whole=False)}```\n" for at in changes)
    code = language.text(numbers, gap) if form == "whole" else language.text(changes, whole=False)
    return f"{path}\n```{language.name}\n{code}```"


async def saved_after(reply, saved):
    files = {path: as_text(content) for path, content in saved.items()}
    edited = await apply(reply, files, [Target(path=path) for path in files])
    return {path: as_bytes(text, saved.get(path, b""), path) for path, text in edited.items()}


@given(st.data(), st.permutations(LANGUAGES), gaps, savers())
async def test_every_edit_lands_and_no_other_byte_changes(data, languages, gap, save):
    saved, expected, reply = {}, {}, []
    for language in languages:
        changes = data.draw(numbered(language, 200))
        old = data.draw(numbered(language, 100)) | {at: 100 + at for at in changes}
        saved[language.path] = save(language.text(old, gap))
        expected[language.path] = save(language.text(old | changes, gap))
        form = data.draw(st.sampled_from(["search", "diff", "call", "blocks", "definitions", "whole"]))
        said = worded(form, language, old, changes, gap)
        reply.append(said.replace("ü", as_text(saved[language.path]).partition("F")[2][0]))
    assert await saved_after("\n\n".join(reply), saved) == expected


@given(st.data(), st.sampled_from(LANGUAGES), gaps, savers())
async def test_what_is_added_lands_and_every_old_line_stays(data, language, gap, save):
    old, added = data.draw(numbered(language, 100)), data.draw(numbered(language, 200))
    if added := {at: number for at, number in added.items() if at not in old}:
        saved = save(language.text(old, gap))
        reply = f"{language.path}\n```\n{language.text(added, whole=False)}```"
        new = (await saved_after(reply, {language.path: saved}))[language.path]
        assert all(language.every[at].replace("N", str(n))[:-1] in as_text(new) for at, n in (old | added).items())
        assert new.endswith(b"\n") == saved.endswith(b"\n")
        rest = iter(new)
        assert all(byte in rest for byte in saved)


paragraphs = st.sampled_from(["Text.  ", "## Use", "Run:", "```\nup\n```", "```sh\nup\n```", "- a\n  ```\n  b\n  ```"])


@given(st.lists(paragraphs, max_size=6), st.integers(0, 6), st.sampled_from(["\n", "\n\n"]), st.booleans(), savers())
async def test_markdown_lands_whole_or_not_at_all(parts, at, gap, is_new, save):
    old, new = (gap.join([*parts[:at], word, *parts[at:]]) + "\n" for word in ("Old.", "New."))
    saved = {"b.txt": b"1\n"} | ({} if is_new else {"a.md": save(old)})
    with suppress(*[Refusal] * (gap == "\n")):  # with no blank lines, a fence may be read both ways
        edited = await saved_after(f"a.md\n```markdown\n{new}```\n\nb.txt\n```\n2\n```\n", saved)
        assert edited == {"a.md": new.encode() if is_new else save(new), "b.txt": b"2\n"}


@given(st.data(), st.sampled_from(LANGUAGES), gaps)
def test_a_merge_keeps_each_of_several_namesakes(data, language, gap):
    base = data.draw(numbered(language, 100)) | {len(language.every) - 1: 199}
    ours, theirs = data.draw(numbered(language, 200)), data.draw(numbered(language, 300))
    texts = (language.text(numbers, gap) for numbers in (base | ours, base, base | theirs))
    merged = merge_definitions(language.name, *texts)
    if ours.keys() & theirs.keys():
        assert merged is None
    else:
        expected = language.text(base | ours | theirs, gap)
        assert sorted(filter(str.strip, merged.split("\n"))) == sorted(filter(str.strip, expected.split("\n")))
        assert all(language.every[at].replace("N", str(n)) in merged for at, n in (base | ours | theirs).items())


def test_a_merge_keeps_what_is_no_definition():
    base = "class A(B):\n    def f(self):\n        return 0\n"
    ours, theirs = base.replace("(B):", "(C):\n    # Why.\n"), base.replace("0", "1")
    assert merge_definitions("python", ours, base, theirs) == ours.replace("0", "1")
    assert merge_definitions("python", "A = 2\nB = 1\n", "A = 1\nB = 1\n", "B = 1\nA = 1\n") is None
