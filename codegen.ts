import type { CodegenConfig } from "@graphql-codegen/cli";

// A folder's operations end up in one module. The operator's page has its own, so that nobody else downloads them.
const FOLDERS = ["src/client", "src/agents", "src/portal", "src/portal/operator", "src/demo", "test"];

/** Types the operations written under `folder`, into its own `generated/`. */
function operationsIn(folder: string): CodegenConfig["generates"] {
  const nested = FOLDERS.filter((other) => other.startsWith(`${folder}/`));
  return {
    [`${folder}/generated/`]: {
      preset: "client",
      documents: [`${folder}/**/*.{ts,tsx}`, `!${folder}/generated/**`, ...nested.map((inner) => `!${inner}/**`)],
      presetConfig: { fragmentMasking: false },
      config: { scalars: { DateTime: "string", ID: "string" }, enumsAsTypes: true, useTypeImports: true },
    },
  };
}

export default {
  schema: "schema/schema.graphql",
  ignoreNoDocuments: true,
  importExtension: ".ts",
  emitLegacyCommonJSImports: false,
  generates: Object.assign({}, ...FOLDERS.map(operationsIn)),
} satisfies CodegenConfig;
