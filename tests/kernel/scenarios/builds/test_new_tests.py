"""On a slow check, a goal's tests run alone on the old code. They must fail for the code, and not for being alone."""

import asyncio
from types import SimpleNamespace

import pytest

from anthill.contracts.guardians.checks import Case, CheckResult
from anthill_kernel.scenarios.builds.gate.new_tests import NewTests

OLD, NEW = "test_1.py::test_old", "test_2.py::test_new"


@pytest.mark.parametrize(
    ("passes", "proof", "whole_runs"),
    [(lambda commit, only: commit == "new", {NEW}, ["new"]), (lambda commit, only: not only, set(), ["new", "old"])],
    ids=["it needs the new code", "it needs an earlier test"],
)
def test_what_a_new_test_proves(passes, proof, whole_runs):
    ran = []

    async def check(commit, commands, only=()):
        ran.extend([] if only else [commit])
        cases = [Case(id=OLD, path="test_1.py", status="passed")] * (not only)
        cases.append(Case(id=NEW, path="test_2.py", status="passed" if passes(commit, only) else "failed"))
        return CheckResult(exit_code=0, seconds=60, output="", cases=cases)

    tests = NewTests(SimpleNamespace(work=None), SimpleNamespace(check=check), None)
    before, after = asyncio.run(tests._on_both("old", "new", "pytest", {"test_2.py"}))
    assert (after.passing - before.passing, ran) == (proof, whole_runs)
