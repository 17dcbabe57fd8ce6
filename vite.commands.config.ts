import { defineConfig } from "vite";

// Scripts and hooks start these commands for a single request, and Node would spend most of that time on finding and
// linking two hundred small modules. Each bundle takes the place of the file that tsc wrote.
const COMMANDS = ["send", "ask", "approve", "hook/phone"];

export default defineConfig({
  ssr: { noExternal: ["jose", "zod"] },
  build: {
    ssr: true,
    target: "node20",
    outDir: "dist/src/cli",
    emptyOutDir: false,
    license: { fileName: "bundled/licenses.md" },
    rolldownOptions: {
      input: Object.fromEntries(COMMANDS.map((name) => [name, `src/cli/${name}.ts`])),
      output: { chunkFileNames: "bundled/[name].js" },
    },
  },
});
