import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { MODULES } from "../../src/channels/modules.ts";
import { examplesIn } from "../support/examples.ts";

const read = (file: string) => readFileSync(file, "utf8");
/** The first group of each match. */
const found = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map((match) => match[1]);
const quotedIn = (text: string) => found(text.replace(/^```.*?^```/gms, ""), /`([^`]+)`/g);

describe("the architecture page", () => {
  const page = read("docs/internals/architecture.md");
  const prisma = read("schema/schema.prisma");
  const section = (heading: string) => page.split(`\n## ${heading}\n`)[1].split("\n## ")[0];
  const firstCellsOf = (text: string) => found(text, /^\| (`.*?) \|/gm).flatMap(quotedIn);
  const engineFiles = readdirSync("src/engine", { recursive: true, encoding: "utf8" }).filter((file) =>
    file.endsWith(".ts"),
  );
  const engine = engineFiles.map((file) => read(join("src/engine", file))).join("\n");

  test("names only files that exist", () => {
    const paths = quotedIn(page)
      .filter((words) => /\/|\.ts$/.test(words) && !words.includes(" "))
      .map((path) => (/^(src|schema|sql)\//.test(path) ? path : `src/engine/${path}`))
      .flatMap((path) => MODULES.map(({ id }) => path.replace("*", id)));
    expect(paths).toContain("src/engine/push/decide.ts");
    expect([...new Set(paths)].filter((path) => !existsSync(path))).toEqual([]);
  });

  test("lists every folder, and the engine's in the order of their imports", () => {
    const folders = firstCellsOf(section("Folders"));
    const inSource = readdirSync("src").map((folder) => `src/${folder}`);
    const layers = found(read(".dependency-cruiser.cjs").split("];")[0], /"src\/engine\/(\w+)"/g);
    expect(folders.slice(0, -layers.length).sort()).toEqual(["schema", ...inSource].sort());
    expect(folders.slice(-layers.length)).toEqual(layers);
  });

  test("draws or lists every table", () => {
    const tables = section("Tables");
    const drawn = found(tables, /^ {2}(\w+ \S+--\S+ \w+)/gm).flatMap((line) => line.split(/ \S+ /));
    const defined = found(prisma, /^model .*?@@map\("(\w+)"\)/gms);
    expect(new Set([...drawn, ...firstCellsOf(tables)])).toEqual(new Set(defined));
  });

  test.each([
    ["The way of a reply", "DeliveryState"],
    ["Turns", "TurnState"],
  ])("draws under %s every %s", (heading, type) => {
    const values = prisma.split(`enum ${type} {`)[1].split("}")[0];
    expect(new Set(found(section(heading), /--> ([A-Z]+)/g))).toEqual(new Set(found(values, /^ +([A-Z]+)$/gm)));
  });

  test("lists every queue with its file, and quotes one as it stands", async () => {
    const queues = [...section("Background work").matchAll(/^\| `([a-z ]+)` \| `(\S+)` \|/gm)];
    expect(queues).toHaveLength(found(read("src/engine/background.ts"), /(claims\.add)/g).length);
    for (const [, name, file] of queues) expect(read(`src/engine/${file}`)).toMatch(RegExp(`name(:| =) "${name}"`));
    expect(read("src/engine/files/cleanup.ts")).toContain((await examplesIn("internals/architecture", "ts"))[0]);
  });

  test("lists the advisory locks in their order", () => {
    const listed = found(section("Locks"), /^\d\. (.*)/gm).flatMap(quotedIn);
    expect(listed).toEqual(found(read("src/db/locks.ts").match(/const KINDS = .*/)[0], /(\w+): \d/g));
  });

  test("names only functions that the engine has", () => {
    const names = quotedIn(page).filter((words) => /^[a-z]+[A-Z]\w+$/.test(words) && words !== "createThreadcast");
    expect(names).toContain("redecideWaiting");
    expect(names.filter((name) => !RegExp(`\\b${name}\\b`).test(engine))).toEqual([]);
  });
});

test.each(["internals/development", "internals/guarantees"])("%s names only scripts and tests that exist", (name) => {
  const page = read(`docs/${name}.md`);
  const { scripts } = JSON.parse(read("package.json"));
  expect(Object.keys(scripts)).toEqual(expect.arrayContaining(found(page, /npm run ([\w:]+)/g)));
  expect(found(page, /[ `](test\/[\w/.-]+)/g).filter((path) => !existsSync(path))).toEqual([]);
});
