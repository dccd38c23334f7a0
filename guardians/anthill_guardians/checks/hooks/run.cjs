// What the hooks of all Node runners share: the environment, the files asked for, and the records that records.py reads.
"use strict";
const { appendFileSync } = require("fs");
const { inspect } = require("util");
const settings = require("./settings.json");

const { stringify } = JSON; // bound now, since a test may replace it
let withdrawn = false;

// How to undo each patch that only waits for a runner.
exports.patches = [];

exports.isUnderAnotherRunner = settings.outer.some((name) => name in process.env);

// Takes Anthill's additions out of the environment, so that programs that the tests start are left alone.
exports.withdraw = () => {
  withdrawn = true;
  for (const undo of exports.patches.splice(0)) undo();
  for (const [name, added] of [...settings.hooks, ...settings.pytest]) {
    if (!(process.env[name] || "").includes(added)) continue;
    process.env[name] = process.env[name].split(added).join("");
    if (!process.env[name]) delete process.env[name];
  }
};

// wrap.sh takes them off PATH.
exports.restoreShims = () => {
  if (process.env.PATH && !process.env.PATH.includes(settings.shims)) process.env.PATH = settings.shims + process.env.PATH;
};

// Returns the function that writes a record, or null inside another runner.
exports.claim = (runner) => {
  if (withdrawn) return null;
  exports.withdraw();
  const file = `${settings.root}/cases-${require("crypto").randomBytes(8).toString("hex")}.jsonl`;
  const write = (record) => {
    try {
      appendFileSync(file, `${stringify(record)}\n`);
    } catch {
      // a full disk must not fail a test
    }
  };
  write({ runner, folder: process.cwd() });
  return write;
};

// Empty when all are wanted, as they are when a threshold of coverage could fail the run.
exports.wanted = new Set(process.env.NYC_CONFIG || process.env.NODE_V8_COVERAGE ? [] : require("./files.json"));

// One file stays if none is wanted, since runners fail when they have nothing to run.
exports.narrow = (items, fileOf) => {
  if (!exports.wanted.size) return items;
  const kept = items.filter((item) => exports.wanted.has(fileOf(item)));
  return kept.length ? kept : items.slice(0, 1);
};

exports.explain = (error) => {
  try {
    if (typeof error.message !== "string") return { message: inspect(error) };
    const shown = (value) => (typeof value === "string" ? value : inspect(value, { depth: 4 }));
    const [expected, actual] = [error.expected, error.actual].map(shown);
    // Node's assertions have the difference in their message, Vitest's in `diff`, and Chai's nowhere.
    const compared = expected !== actual && !error.generatedMessage && `expected: ${expected}\nactual: ${actual}`;
    const difference = error.code !== "ERR_ASSERTION" && error.diff ? error.diff : compared;
    const message = [`${error.name || "Error"}: ${error.message}`, difference].filter(Boolean).join("\n");
    return { message, stack: String(error.stack || "") };
  } catch {
    return { message: String(error) };
  }
};
