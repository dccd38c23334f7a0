// Makes the module that defines Vitest's main class hand it to vitest.cjs.
"use strict";

exports.withHandOver = (url, loaded) => {
  if (!url.includes("/vitest/dist/") || !/^class Vitest \{/m.test(loaded.source)) return loaded;
  return { ...loaded, source: `${loaded.source}\nprocess.emit("anthill:vitest", Vitest);` };
};

exports.load = async (url, context, next) => exports.withHandOver(url, await next(url, context));
