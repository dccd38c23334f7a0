// Listens to the stream that feeds the reporters of node:test, so that it does not matter which are chosen.
"use strict";
const { resolve } = require("path");
const { Readable, Stream } = require("stream");
const run = require("./run.cjs");

exports.watch = () => {
  let write = process.execArgv.includes("--test") ? run.claim("node:test") : null;
  run.patches.push(() => delete Readable.prototype.emit);
  // Node does not export that stream, so it is picked out by its first event.
  Readable.prototype.emit = function (event) {
    if (typeof event === "string" && event.startsWith("test:") && this.constructor.name === "TestsStream") {
      delete Readable.prototype.emit;
      write = write || run.claim("node:test");
      if (write) listen(this, write);
    }
    return Stream.prototype.emit.apply(this, arguments);
  };
};

function listen(stream, write) {
  const files = new Set();
  const unrun = skipUnwanted(files);
  const printed = new Map();
  const isFile = (test) => test.nesting === 0 && (!test.file || resolve(test.name) === test.file);
  const open = []; // the tests that enclose the next one
  stream.on("test:enqueue", (test) => isFile(test) && files.add(test.file));
  stream.on("test:stderr", ({ file, message }) => {
    printed.set(resolve(file), `${printed.get(resolve(file)) || ""}${message.replace(/\n?$/, "\n")}`.slice(-20000));
  });
  stream.on("test:start", (test) => open.splice(test.nesting, Infinity, { name: test.name, inner: 0, failures: 0, cancelled: [] }));

  const end = (passed) => (test) => {
    const own = open[test.nesting] || { inner: 0, failures: 0, cancelled: [] };
    const outer = open.slice(0, test.nesting);
    const status = test.skip || test.todo ? "skipped" : passed ? "passed" : "failed";
    for (const parent of outer) {
      parent.inner += 1;
      parent.failures += status === "failed";
    }
    const error = test.details && test.details.error;
    const details = error ? run.explain(error.cause || error) : {};
    const file = test.file || resolve(test.name);
    // Only its parent, which ends later, knows why a test was cancelled.
    const isCancelled = error && error.failureType === "cancelledByParent" && outer.length;
    const finish = (record) => (isCancelled ? outer[outer.length - 1].cancelled.push(record) : write({ ...record, ...details }));
    own.cancelled.forEach(finish);
    if (isFile(test) && (test.file || printed.has(file))) {
      const message = printed.get(file) || details.message;
      if (!passed) write({ file, status, unloaded: true, message, stack: message });
      else if (!unrun.has(file)) write({ file, status }); // a script with no test in it
    } else if (!own.inner || (status === "failed" && !own.failures)) {
      // A suite only repeats what its tests said, unless it failed by itself.
      const name = [...outer.map((parent) => parent.name), test.name].join(" > ");
      finish({ file: test.file || "", name, status });
    }
  };
  stream.on("test:pass", end(true));
  stream.on("test:fail", end(false));
}

// Each file gets a process. Returns the files for which `true` was started instead.
function skipUnwanted(files) {
  const unrun = new Set();
  if (!run.wanted.size || process.execArgv.some((flag) => flag.includes("coverage"))) return unrun;
  const { prototype } = require("child_process").ChildProcess;
  const { spawn } = prototype;
  prototype.spawn = function (options) {
    const file = resolve(options.args[options.args.length - 1]);
    // A test that a helper defines is reported in the helper's file, and then any file could be the one to run it.
    if (files.has(file) && !run.wanted.has(file) && [...run.wanted].every((one) => files.has(one))) {
      unrun.add(file);
      return spawn.call(this, { ...options, file: "/bin/sh", args: ["sh", "-c", "true"] });
    }
    return spawn.call(this, options);
  };
  return unrun;
}
