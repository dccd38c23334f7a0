import ast
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from anthill.source.outline import flatten, outline
from anthill.source.splice import splice
from anthill_guardians.merging import merge_definitions

NAMES = ["a", "b", "c", "Box.a", "Box.d"]
values = st.fixed_dictionaries(dict.fromkeys(NAMES, st.integers(0, 2)))


def module(returned, gap=""):
    functions = [f"def {name}():\n    return {returned[name]}\n" for name in NAMES[:3]]
    methods = [f"    def {name[4:]}(self):\n        return {returned[name]}\n" for name in NAMES[3:]]
    return gap.join([*functions, "class Box:\n", *methods])


@given(values, st.sampled_from(NAMES), st.sampled_from(["", "\n", "\n# A note.\n"]))
def test_a_splice_changes_one_definition_only(returned, name, gap):
    fragment = f"def {name.removeprefix('Box.')}({'self' * ('.' in name)}):\n    return 9"
    assert splice("python", module(returned, gap), fragment) == module(returned | {name: 9}, gap)


@given(values, values, values)
def test_a_merge_keeps_both_sides_or_is_a_conflict(base, ours, theirs):
    merged = merge_definitions("python", module(ours), module(base), module(theirs))
    if any(len({base[name], ours[name], theirs[name]}) == 3 for name in NAMES):
        assert merged is None
    else:
        assert merged == module({name: ours[name] if theirs[name] == base[name] else theirs[name] for name in NAMES})


def test_additions_in_the_same_place_both_land():
    base = "import os\n\n\ndef a():\n    pass\n"
    ours, theirs = (
        base.replace("os\n", f"os\nimport {name}\n") + f"\n\ndef use_{name}():\n    pass\n" for name in "xy"
    )
    merged = ast.unparse(ast.parse(merge_definitions("python", ours, base, theirs)))
    assert all(wanted in merged for wanted in ("import x", "import y", "use_x", "use_y"))


def test_a_deletion_is_never_dropped_silently():
    base = "def a(): pass\ndef b(): pass\n"
    assert merge_definitions("python", base.replace("a(): pass", "a(): return 1"), base, "def a(): pass\n") is None


@given(st.sampled_from(["python", "javascript", "typescript", "go"]), st.text("abdef(){}:=;'\"#/ \n\té", max_size=60))
def test_any_text_has_an_outline_in_order(language, text):
    found = outline(language, text)
    assert all(one.end <= other.top for one, other in pairwise(found))
    assert all(each.top <= each.start <= each.end <= text.count("\n") + 1 for each in flatten(found))
