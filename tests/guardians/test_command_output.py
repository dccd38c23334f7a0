import re

from hypothesis import given, settings
from hypothesis import strategies as st

from anthill_guardians.agent_trees.output import ends, plain

CODES = st.sampled_from(
    ["", "\x1b[0m", "\x1b[1;38;5;196m", "\x1b[2K", "\x1b[?25l", "\x1b(B", "\x1b]8;;file:///a\x1b\\"]
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.tuples(CODES, st.text("aé[m;0 \t\n", max_size=5))))
def test_only_the_codes_are_stripped(pieces):
    assert plain("".join(code + text for code, text in pieces)) == "".join(text for _, text in pieces)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.integers(0, 300), min_size=1, max_size=40), st.integers(200, 600))
def test_long_output_keeps_its_ends_and_names_the_lines_between(widths, limit):
    rows = [f"{number + 1}:{'é' * width}" for number, width in enumerate([*widths, 300, 300])]
    text = "".join(f"{row}\n" for row in rows)
    shown = ends(text, limit, "../output/1.txt")
    head, first, last, total, tail = re.split(r"\n\[Lines (\d+) to (\d+) of (\d+) are cut.*\]\n", shown)
    assert len(shown) <= limit and head and tail and text.startswith(head) and text.endswith(tail)
    assert int(total) == len(rows)
    assert set(rows[: int(first) - 1]) <= set(head.split("\n")) and set(rows[int(last) :]) <= set(tail.split("\n"))
