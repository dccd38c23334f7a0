import json

import pytest

from tests.harness.checks import NODE_MODULES, check, places, statuses

pytestmark = pytest.mark.needs("node", str(NODE_MODULES / ".bin/vitest"))

SUITE = """const assert = require("node:assert");
const { add } = require("../calc.cjs");
describe("sums", () => {
  it("adds", () => { add(1, 2); });
  it.skip("waits", () => {});
  it("leaves children alone", () => {
    const env = { ...process.env, NODE_TEST_CONTEXT: undefined };
    const child = require("node:child_process").spawnSync("node", ["--test", "inner.cjs"], { env });
    assert.equal(child.status, 1);
    assert.equal(Object.values(process.env).filter((value) => /hooks|probe/.test(value)).join(), "");
  });
});
describe("prepared", () => {
  BEFORE(() => { add(0, 0); });
  it("runs", () => {});
});
"""
NODE_TEST = 'const { describe, it, before } = require("node:test"); '
# Each has a reporter of its own that writes own.txt, and most would stop at the first failure.
RUNNERS = {
    "node:test": "node --test --test-reporter=dot --test-reporter-destination=own.txt test/*.js",
    "mocha": "mocha --bail --check-leaks --no-warnings --reporter json --reporter-option output=own.txt",
    "jest": "NODE_OPTIONS=--no-warnings jest --bail --cacheDirectory=cache --json --outputFile=own.txt",
    "vitest": "vitest run --bail 1 --maxWorkers 1",
}
VITEST = (
    "export default { cacheDir: 'cache', test: { globals: true, reporters: [['junit', { outputFile: 'own.txt' }]] } }"
)


def files_for(runner, project):
    (project / "app/node_modules").mkdir(parents=True)
    for name in (".bin", "vitest"):
        (project / "app/node_modules" / name).symlink_to(NODE_MODULES / name)
    head = NODE_TEST * (runner == "node:test")
    files = {
        "package.json": json.dumps({"scripts": {"test": RUNNERS[runner]}}),
        "vitest.config.mjs": VITEST,
        "calc.cjs": "exports.add = () => {\n  throw new Error('no sums');\n};\n",
        "inner.cjs": NODE_TEST + "it('inner', () => { throw 1 });",
        "test/a.test.js": head + SUITE.replace("BEFORE", "beforeAll" if runner in ("jest", "vitest") else "before"),
        "test/b.test.js": head + "it('other', () => {});",
    }
    return {f"app/{name}": text for name, text in files.items()} | {"calc.cjs": ""}


@pytest.mark.parametrize("runner", RUNNERS)
def test_every_runner_gives_the_same_cases_behind_npm(project, runner):
    result = check(project, files_for(runner, project), "cd app && npm test")
    assert result.runners == [runner], result.output
    assert statuses(result) == {
        "app/test/a.test.js::sums > adds": "failed",
        "app/test/a.test.js::sums > waits": "skipped",
        "app/test/a.test.js::sums > leaves children alone": "passed",
        "app/test/a.test.js::prepared > runs": "failed",
        "app/test/b.test.js::other": "passed",
    }
    adds = result.failing["app/test/a.test.js::sums > adds"]
    assert (adds.path, adds.message) == ("app/test/a.test.js", "Error: no sums")
    assert places(adds) == ["app/test/a.test.js:4", "app/calc.cjs:2"]
    assert "no sums" in result.failing["app/test/a.test.js::prepared > runs"].message
    assert (project / "app/own.txt").read_text()


@pytest.mark.parametrize("runner", RUNNERS)
def test_only_runs_the_files_asked_for_and_one_that_does_not_load_says_why(project, runner):
    files = files_for(runner, project) | {"app/test/0.test.js": "\nrequire('../calc.cjs').add();\n"}
    command = f'cd app && PATH="$PATH:node_modules/.bin" && {RUNNERS[runner]}'
    result = check(project, files, command, only=["app/test/0.test.js"])
    assert statuses(result) == {"app/test/0.test.js": "unloaded"}, result.output
    assert "no sums" in result.cases[0].message and "app/calc.cjs:2" in places(result.cases[0])


@pytest.mark.parametrize("command", ["node --test", "node a.test.js"])
def test_nodes_default_reporter(project, command):
    files = {"a.test.js": NODE_TEST + "it('twin', () => {}); it('twin', () => require('assert').strictEqual(1, 2));"}
    result = check(project, files, command)
    assert statuses(result) == {"a.test.js::twin": "passed", "a.test.js::twin #2": "failed"}
    assert "1 !== 2" in result.cases[1].message


def test_mocha_in_parallel_with_retries(project):
    files = files_for("mocha", project) | {
        "app/test/a.test.js": "let tries = 0; it('settles', () => { if (!tries++) throw new Error('once') });",
        "app/test/c.test.js": "it('differs', () => require('assert').deepStrictEqual([1], [2]));",
    }
    result = check(project, files, "cd app && node_modules/.bin/mocha --parallel --jobs 2 --retries 1")
    assert statuses(result) == {
        "app/test/a.test.js::settles": "passed",
        "app/test/b.test.js::other": "passed",
        "app/test/c.test.js::differs": "failed",
    }
