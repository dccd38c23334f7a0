// Adds a reporter to whatever Jest was configured with. This file is that reporter.
"use strict";
const run = require("./run.cjs");

let write = null;

class Reporter {
  onTestResult(test, result) {
    const file = result.testFilePath;
    const { displayName } = test.context.config;
    const project = displayName ? [`[${displayName.name || displayName}]`] : [];
    for (const one of result.testResults) {
      const status = ["passed", "failed"].includes(one.status) ? one.status : "skipped";
      const name = [...project, ...one.ancestorTitles, one.title].join(" > ");
      write({ file, name, status, message: one.failureMessages.join("\n"), stack: one.failureMessages[0] });
    }
    if (result.testExecError) {
      const message = result.failureMessage || result.testExecError.message;
      write({ file, status: "failed", unloaded: true, message, stack: message });
    }
  }
}

function configured(configs) {
  const own = configs.globalConfig;
  const claimed = !own.listTests && run.claim("jest");
  if (!claimed) return configs;
  write = claimed;
  const reporters = [...(own.reporters || [["default", {}]]), [__filename, {}]];
  const filter = own.filter || !run.wanted.size || (own.collectCoverage && own.coverageThreshold) ? {} : { filter: `${__dirname}/jest_filter.cjs` };
  // Bailing would hide the tests after the first failure.
  return { ...configs, globalConfig: Object.freeze({ ...own, ...filter, reporters, bail: 0 }) };
}

Reporter.withReporter = (jestConfig) => {
  const readConfigs = (...given) => {
    const configs = jestConfig.readConfigs(...given);
    return configs.then ? configs.then(configured) : configured(configs);
  };
  return new Proxy(jestConfig, { get: (target, name) => (name === "readConfigs" ? readConfigs : target[name]) });
};

module.exports = Reporter;
