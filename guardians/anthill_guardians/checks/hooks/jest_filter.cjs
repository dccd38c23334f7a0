// Jest's `filter`, for the files asked for. Jest 30 reads paths, and earlier ones read objects.
"use strict";
const { narrow } = require("./run.cjs");

module.exports = (paths) => ({ filtered: narrow(paths, (path) => path).flatMap((test) => [test, { test }]) });
