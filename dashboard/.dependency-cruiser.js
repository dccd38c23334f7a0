// It parses with the `typescript` package, which is version 6: version 7, which `tsc` runs, has no API that it can use.

/** The folders of src/. Each imports only those below it, and those on one line are independent. */
const LAYERS = [["app"], ["pages"], ["scenarios"], ["farm", "panels"], ["ui"], ["scene"], ["api"]];

const inside = (folders) => `^src/(${folders.join("|")})/`;
const rule = (name, from, to) => ({ name, severity: "error", from, to });

export default {
  forbidden: [
    ...LAYERS.flatMap((layer, depth) =>
      layer.map((folder) =>
        rule(
          `${folder}-imports-only-lower-layers`,
          { path: inside([folder]) },
          { path: "^src/", pathNot: inside([folder, ...LAYERS.slice(depth + 1).flat()]) },
        ),
      ),
    ),
    rule(
      "scenarios-are-independent",
      { path: "^src/scenarios/([^/]+)/" },
      { path: "^src/scenarios/", pathNot: "^src/scenarios/$1/" },
    ),
    rule("only-the-table-names-scenarios", { pathNot: "^src/scenarios/" }, { path: "^src/scenarios/[^/]+/.+\\.tsx?$" }),
    rule("no-cycles", {}, { circular: true }),
    rule("no-unresolved-imports", {}, { couldNotResolve: true }),
    {
      name: "add-the-folder-to-LAYERS",
      severity: "error",
      from: {},
      module: {
        path: "^src/",
        pathNot: [inside(LAYERS.flat()), "^src/main\\.tsx$"],
        numberOfDependentsLessThan: 100, // a rule about modules needs a count, and this one is never reached
      },
    },
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true, // type-only imports count too
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "default"] },
  },
};
