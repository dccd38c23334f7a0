"""Outlines of Rust, Java and C."""

import itertools
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anthill.source.compiled import outline_of
from anthill.source.outline import flatten

RUST = """//! The crate.
use std::fmt;
mod parser;

/// A café's bill.
#[derive(Debug)]
pub struct Bill<T>(T);

impl<T> fmt::Display for &crate::Bill<T> {
    #[inline]
    fn fmt(&self) {} // never fails
}
trait Priced {
    const TAX: u8;
    fn price(&self) -> u32;
}
macro_rules! cents { () => {} }
#[cfg(test)]
mod tests {
    use super::*;
    #[tokio::test]
    async fn adds() {}
}
"""
JAVA = """package shop;
import java.util.List;

/** A bill. */
@Entity
public class Bill {
    private int cents = 0;
    Bill() {}
    /** Adds. */
    @Override
    int add(int more) { return 1; }
    int add(List<Item> more, long tip) { return 2; }
    enum State {
        OPEN,
        PAID;
        boolean isOpen() { return true; }
    }
    @ParameterizedTest
    void adds() {}
}
"""
C = """#ifndef BILL_H
#include <stdio.h>
#define TAX 7
#define CENTS(x) ((x) * 100)
typedef struct { int cents; } bill;
struct item { int price; };
static int (*hook)(int);
char **names(void);

/* Adds. */
API(int)
add(int a, int b) {
    return a + b;
}
int EXPORT old(a)
int a;
{
#ifdef FAST
    if (a) {
#else
    if (!a) {
#endif
        return 1;
    }
}

void last(void) {
}
#endif
"""


def named(path, text):
    found = flatten(outline_of(path, text))
    return [(one.name, one.kind, one.role) for one in found if one.kind not in ("import", "statement")]


def text_of(path, text, name):
    return next(one for one in flatten(outline_of(path, text)) if one.name == name).text(text.split("\n"))


def test_rust():
    assert named("lib.rs", RUST) == [
        *(("Bill", "class", ""), ("Bill", "class", "impl fmt::Display"), ("Bill.fmt", "function", "")),
        *(("Priced", "class", ""), ("Priced.TAX", "variable", ""), ("Priced.price", "function", "")),
        *(("cents", "function", ""), ("tests", "test", ""), ("tests.adds", "test", "")),
    ]
    assert text_of("lib.rs", RUST, "Bill") == "/// A café's bill.\n#[derive(Debug)]\npub struct Bill<T>(T);"
    assert text_of("lib.rs", RUST, "Bill.fmt") == "    #[inline]\n    fn fmt(&self) {} // never fails"


def test_java():
    assert named("Bill.java", JAVA) == [
        *(("Bill", "class", ""), ("Bill.cents", "variable", ""), ("Bill.Bill", "function", "")),
        *(("Bill.add", "function", "int"), ("Bill.add", "function", "List<Item>, long"), ("Bill.State", "class", "")),
        *(("Bill.State.OPEN", "variable", ""), ("Bill.State.PAID", "variable", "")),
        *(("Bill.State.isOpen", "function", ""), ("Bill.adds", "test", "")),
    ]
    assert text_of("Bill.java", JAVA, "Bill.add").startswith("    /** Adds. */\n    @Override\n")


def test_c_with_macros_and_branches_that_its_grammar_cannot_read():
    assert [one for one in named("bill.h", C) if one[0] not in ("old", "a")] == [
        *(("TAX", "variable", ""), ("CENTS", "function", ""), ("bill", "class", ""), ("item", "class", "")),
        *(("hook", "variable", ""), ("names", "function", "prototype")),
        *(("add", "function", ""), ("last", "function", "")),
    ]
    assert text_of("bill.c", C, "add") == "/* Adds. */\nAPI(int)\nadd(int a, int b) {\n    return a + b;\n}"


@pytest.mark.parametrize(("path", "sample"), [("a.rs", RUST), ("A.java", JAVA), ("a.c", C)], ids=["rs", "java", "c"])
@settings(derandomize=True, max_examples=100, deadline=None)
@given(data=st.data())
def test_definitions_are_in_order_and_apart_however_broken_the_code(path, sample, data):
    pieces = st.tuples(st.sampled_from(sample.split("\n")), st.sampled_from(["\n", "\n", " "]))
    text = "".join(itertools.chain(*data.draw(st.lists(pieces, max_size=25))))
    top = outline_of(path, text)
    for siblings in (top, *(one.members for one in flatten(top))):
        assert all(one.top <= one.start < one.end <= text.count("\n") + 1 for one in siblings)
        assert all(one.end <= later.top for one, later in itertools.pairwise(siblings))


def test_deep_nesting_is_read():
    assert len(named("a.rs", "mod a {\n" * 2000 + "}\n" * 2000)) == 21


def test_a_grammar_is_imported_only_when_it_is_needed():
    code = "import sys, anthill.source.compiled; print([name for name in sys.modules if 'tree_sitter_' in name])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
