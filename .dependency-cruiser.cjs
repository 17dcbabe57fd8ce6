/** From the top. A folder may import only from the layers after its own. */
const LAYERS = [
  ["src/testing"],
  ["src/cli"],
  ["src/demo"],
  ["src/server"],
  ["schema", "src/agents"],
  ["src/engine/inbox", "src/engine/operator"],
  ["src/engine/questions"],
  ["src/engine/turns"],
  ["src/engine/threads"],
  ["src/engine/people"],
  ["src/engine/delivery"],
  ["src/engine/approvals", "src/engine/files"],
  ["src/engine/events"],
  ["src/engine/access"],
  ["src/engine/work"],
  ["src/engine/transactions"],
  ["src/engine/catalog"],
  ["src/engine/push", "src/channels", "src/db"],
  ["src/language", "src/markdown"],
  ["src/util"],
  ["src/telemetry"],
  ["src/vocabulary"],
];

/** Reading events needs the access rule, and a revocation writes an event. */
const ALLOWED_UPWARDS = { "src/engine/access": { pathNot: "^src/engine/events/record\\.ts" } };

const within = (...folders) => `^(${folders.join("|")})/`;
const forbid = (name, from, to) => ({ name, severity: "error", from, to });
const CHANNEL = "^src/channels/(?!kit/|gateway/)([^/]+)/";

module.exports = {
  forbidden: [
    ...LAYERS.flatMap((layer, depth) =>
      layer.flatMap((folder) => {
        const others = LAYERS.slice(0, depth + 1)
          .flat()
          .filter((other) => other !== folder);
        return others.length > 0
          ? [
              forbid(
                "imports-run-one-way",
                { path: within(folder) },
                { path: within(...others), ...ALLOWED_UPWARDS[folder] },
              ),
            ]
          : [];
      }),
    ),
    forbid("no-cycles", {}, { circular: true }),
    forbid("the-decision-is-pure", { path: within("src/engine/push") }, { dependencyTypes: ["core"] }),
    forbid(
      "the-client-has-no-server-code",
      { path: within("src/client") },
      { path: "^(src|schema)/", pathNot: within("src/client", "src/vocabulary") },
    ),
    forbid(
      "the-portal-stands-on-the-client",
      { path: within("src/portal") },
      { path: "^(src|schema)/", pathNot: within("src/portal", "src/client", "src/markdown", "src/vocabulary") },
    ),
    forbid(
      "agents-use-only-the-api",
      { path: within("src/agents") },
      { path: "^(src|schema)/", pathNot: within("src/agents", "src/client", "src/vocabulary") },
    ),
    forbid(
      "only-the-demo-and-tests-load-a-sandbox",
      { pathNot: "^src/(demo/|testing/|cli/demo\\.ts|channels/(kit/testing/|[^/]+/sandbox/))" },
      { path: "^src/(demo/|channels/[^/]+/sandbox/)", dependencyTypesNot: ["type-only", "dynamic-import"] },
    ),
    forbid(
      "a-channel-imports-only-the-kit",
      { path: "^src/channels/(?!kit/)([^/]+)/" },
      { path: "^(src|schema)/", pathNot: "^src/channels/($1/|kit/(sandbox/)?index\\.ts)" },
    ),
    forbid(
      "one-list-names-the-channels",
      { pathNot: "^src/channels/(modules\\.ts|(?!kit/)[^/]+/)" },
      { path: CHANNEL },
    ),
    forbid(
      "the-server-needs-no-development-package",
      { pathNot: within("src/portal", "src/channels/kit/testing") },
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
