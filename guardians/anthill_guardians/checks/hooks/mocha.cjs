// Listens to Mocha's runner, beside whichever reporter the project chose.
"use strict";
const run = require("./run.cjs");

const watched = new WeakSet();

exports.watch = (Mocha) => {
  if (typeof Mocha !== "function" || !Mocha.Runner || watched.has(Mocha)) return;
  watched.add(Mocha);
  const original = Mocha.prototype.run;
  Mocha.prototype.run = function () {
    const write = claim(this);
    if (write) listenToNext(Mocha.Runner, write);
    return original.apply(this, arguments);
  };
  const load = Mocha.prototype.loadFilesAsync;
  if (!load) return;
  Mocha.prototype.loadFilesAsync = function () {
    const write = claim(this);
    if (!write) return load.apply(this, arguments);
    let file = "";
    this.suite.on("pre-require", (_, loading) => (file = loading));
    return load.apply(this, arguments).catch((error) => {
      write({ file, status: "failed", unloaded: true, ...run.explain(error) });
      throw error;
    });
  };
};

let owner = null;

// The first Mocha of the process is the suite's. Any other is one that a test made.
function claim(mocha) {
  const write = run.claim("mocha");
  if (write) {
    owner = { mocha, write };
    mocha.files = run.narrow(mocha.files, (file) => require("path").resolve(file));
    mocha.suite.bail(false); // it would hide the tests after the first failure
    mocha.options.bail = false;
  }
  return owner && owner.mocha === mocha ? owner.write : null;
}

function listenToNext(Runner, write) {
  Runner.prototype.emit = function (event, ...rest) {
    if (event === "start") {
      delete Runner.prototype.emit;
      listen(this, write);
    }
    return Object.getPrototypeOf(Runner.prototype).emit.call(this, event, ...rest);
  };
}

function listen(runner, write) {
  const keys = new Map();
  const record = (test, status, details) => {
    // A retry is a copy of its test, and each event of a parallel run carries a copy.
    const identity = (test.retriedTest && test.retriedTest()) || test;
    const key = identity.__mocha_id__ || identity;
    if (!keys.has(key)) keys.set(key, String(keys.size));
    write({ key: keys.get(key), file: test.file || "", name: test.titlePath().join(" > "), status, ...details });
  };
  runner.on("pass", (test) => record(test, "passed"));
  runner.on("pending", (test) => test.type !== "hook" && record(test, "skipped"));
  runner.on("fail", (failed, error) => {
    const details = run.explain(error);
    if (failed.type === "test") return record(failed, "failed", details);
    details.message = `${failed.title}: ${details.message}`;
    // A hook is no test, and would vanish once mended. It fails the test that it ran for, and those it kept from running.
    const tests = [];
    if (failed.type === "hook" && failed.parent.eachTest) {
      const current = failed.ctx && failed.ctx.currentTest;
      const chosen = (test) => !test.isPending() && runner._grep.test(test.fullTitle()) !== Boolean(runner._invert);
      failed.parent.eachTest((test) => (test === current || !test.state) && chosen(test) && tests.push(test));
    }
    for (const test of tests) record(test, "failed", details);
    if (!tests.length && failed.file) write({ file: failed.file, status: "failed", unloaded: true, ...details });
  });
}
