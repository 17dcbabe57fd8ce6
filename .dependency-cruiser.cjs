/** From the top. A folder may import only from the layers after its own. */
const LAYERS = [
  ["src/testing"],
  ["src/cli"],
  ["src/http"],
  ["schema"],
  ["src/inbox", "src/operator"],
  ["src/questions"],
  ["src/turns"],
  ["src/threads"],
  ["src/people"],
  ["src/delivery"],
  ["src/files"],
  ["src/access"],
  ["src/core"],
  ["src/catalog"],
  ["src/push", "src/channels", "src/db"],
  ["src/language", "src/markdown"],
  ["src/runtime"],
  ["src/domain"],
];

const within = (...folders) => `^(${folders.join("|")})/`;
const forbid = (name, from, to) => ({ name, severity: "error", from, to });
const CHANNEL = "^src/channels/(?!markup/|gateway/)([^/]+)/";

module.exports = {
  forbidden: [
    ...LAYERS.flatMap((layer, depth) =>
      layer.flatMap((folder) => {
        const others = LAYERS.slice(0, depth + 1)
          .flat()
          .filter((other) => other !== folder);
        return others.length > 0
          ? [forbid("imports-run-one-way", { path: within(folder) }, { path: within(...others) })]
          : [];
      }),
    ),
    forbid("no-cycles", {}, { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } }),
    forbid("the-decision-is-pure", { path: within("src/push") }, { dependencyTypes: ["core"] }),
    forbid(
      "the-client-has-no-server-code",
      { path: within("src/client") },
      { path: "^(src|schema)/", pathNot: within("src/client", "src/domain") },
    ),
    forbid(
      "the-portal-stands-on-the-client",
      { path: within("src/portal") },
      { path: "^(src|schema)/", pathNot: within("src/portal", "src/client", "src/markdown", "src/domain") },
    ),
    forbid(
      "only-the-demo-and-tests-have-a-sandbox",
      { pathNot: "^src/(sandbox/|testing/|cli/demo\\.ts)" },
      { path: within("src/sandbox") },
    ),
    forbid("one-list-names-the-channels", { pathNot: "^src/(channels|sandbox)/" }, { path: CHANNEL }),
    forbid("channels-keep-apart", { path: CHANNEL }, { path: CHANNEL, pathNot: "^src/channels/$1/" }),
    forbid(
      "the-server-needs-no-development-package",
      { pathNot: "^src/portal/" },
      { dependencyTypes: ["npm-dev", "npm-no-pkg"], dependencyTypesNot: ["type-only"] },
    ),
  ],
  options: {
    tsPreCompilationDeps: true,
    doNotFollow: { path: "node_modules" },
    exclude: { path: "/generated/" },
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "node", "default"] },
  },
};
