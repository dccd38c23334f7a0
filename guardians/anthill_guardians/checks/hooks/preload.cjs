// Every Node of a check loads this first. It waits for a test runner, and prints nothing.
"use strict";
const Module = require("module");

// These are read by their TAP or their exit code, and what their tests start is not the suite's.
const OTHER_RUNNERS = /\/(tape|tap|ava|uvu|jasmine|lab)(\/bin\/[^/]+)?$/;

function start() {
  const run = require("./run.cjs");
  const script = process.argv[1] || "";
  if (run.isUnderAnotherRunner || OTHER_RUNNERS.test(script)) return run.withdraw();
  run.restoreShims();
  if (/\/vitest(\.mjs)?$/.test(script)) return require("./vitest.cjs").watch();
  require("./node_test.cjs").watch();

  const mocha = require("./mocha.cjs");
  const load = Module._load;
  run.patches.push(() => Module._load === watching && (Module._load = load));
  Module._load = watching;
  function watching(request) {
    const loaded = load.apply(this, arguments);
    if (request === "jest-config") return require("./jest.cjs").withReporter(loaded);
    if (/(^|\/)mocha(\.c?js)?$/.test(request)) mocha.watch(loaded);
    return loaded;
  }
}

if (process.env.ANTHILL_HOOKS && require("worker_threads").isMainThread) start();
