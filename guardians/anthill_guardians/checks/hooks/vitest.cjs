// Reads Vitest's results when a run ends. A `--reporter` would replace the project's own, so its class is patched as it loads.
"use strict";
const Module = require("module");
const { pathToFileURL } = require("url");
const run = require("./run.cjs");
const { withHandOver } = require("./vitest_loader.cjs");

exports.watch = () => {
  let hooks = null;
  process.once("anthill:vitest", (Vitest) => {
    if (hooks) hooks.deregister();
    patch(Vitest.prototype, run.claim("vitest"));
  });
  if (Module.registerHooks) {
    hooks = Module.registerHooks({ load: (url, context, next) => withHandOver(url, next(url, context)) });
  } else if (Module.register) {
    const loader = pathToFileURL(`${__dirname}/vitest_loader.cjs`);
    Module.register(`data:text/javascript,export { load } from ${encodeURIComponent(JSON.stringify(loader))}`);
  }
};

function patch(prototype, write) {
  const { report, runFiles } = prototype;
  let owner = null; // any later one was made by the project's own code
  let ended = false;
  prototype.runFiles = function (specifications, ...rest) {
    owner = owner || this;
    if (this !== owner) return runFiles.call(this, specifications, ...rest);
    for (const { config } of [this, ...this.projects]) config.bail = 0; // it would hide the tests after the first failure
    const whole = this.config.coverage.enabled && this.config.coverage.thresholds;
    return runFiles.call(this, whole ? specifications : run.narrow(specifications, (one) => one.moduleId || one[1]), ...rest);
  };
  prototype.report = function (event) {
    if (this === owner && !ended && ["onTestRunEnd", "onFinished"].includes(event)) {
      ended = true;
      for (const file of this.state.getFiles()) recordFile(file, write);
    }
    return report.apply(this, arguments);
  };
}

function recordFile(file, write) {
  const explain = (errors) => {
    const all = errors.map(run.explain);
    const places = (errors[0].stacks || []).map((frame) => `    at ${frame.file}:${frame.line}`).join("\n");
    return { message: all.map((one) => one.message).join("\n"), stack: places || all[0].stack };
  };
  const errorsOf = (task) => (task.result && task.result.state === "fail" && task.result.errors) || [];
  let recorded = 0;
  // A suite's errors are its hooks', and fail its tests.
  const visit = (task, names, inherited) => {
    const errors = [...errorsOf(task), ...inherited];
    if (task.tasks) return task.tasks.forEach((child) => visit(child, [...names, child.name], errors));
    const state = task.result && task.result.state;
    const failed = state === "fail" || (errors.length && (state || task.mode === "run"));
    const status = failed ? "failed" : state === "pass" ? "passed" : state === "run" ? "started" : "skipped";
    recorded += Boolean(failed);
    write({ file: file.filepath, name: names.join(" > "), status, ...(failed && errors.length && explain(errors)) });
  };
  visit(file, file.projectName ? [`[${file.projectName}]`] : [], []);
  if (!recorded && errorsOf(file).length) {
    write({ file: file.filepath, status: "failed", unloaded: true, ...explain(errorsOf(file)) });
  }
}
