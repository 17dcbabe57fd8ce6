import { readFileSync } from "node:fs";
import { buildSchema, KnownDirectivesRule, NoUnusedFragmentsRule, parse, specifiedRules, validate } from "graphql";
import { describe, expect, test } from "vitest";
import { building } from "./ledger/building.ts";
import { extending } from "./ledger/extending.ts";
import { operating } from "./ledger/operating.ts";
import { reference } from "./ledger/reference.ts";
import { using } from "./ledger/using.ts";
import { blocksOf, brokenLinksIn, linksOf, pagesIn } from "./support/pages.ts";

const LEDGER = { ...using, ...building, ...operating, ...extending, ...reference };
const PAGES = pagesIn(".");
const SCHEMA = buildSchema(readFileSync("schema/schema.graphql", "utf8"));
// A page may show a fragment alone, and with the directives of a client such as Relay.
const RULES = specifiedRules.filter((rule) => rule !== NoUnusedFragmentsRule && rule !== KnownDirectivesRule);

test("every link leads to a file, and to a heading in it", () => {
  expect(brokenLinksIn(".")).toEqual([]);
});

test("the index lists every page", () => {
  const listed = ["README.md", "docs/README.md", ...linksOf("docs/README.md").map(({ file }) => file)];
  expect(PAGES.filter((page) => !listed.includes(page))).toEqual([]);
});

test("the ledger names only pages that exist", () => {
  expect(Object.keys(LEDGER).filter((page) => !PAGES.includes(page))).toEqual([]);
});

describe.each(PAGES.map((page) => [page]))("%s", (page) => {
  const blocks = blocksOf(page);

  test("its GraphQL fits the schema, and its JSON parses", () => {
    for (const { language, code } of blocks) {
      if (language === "graphql") expect(validate(SCHEMA, parse(code), RULES), code).toEqual([]);
      if (language === "json") expect(() => JSON.parse(code), code).not.toThrow();
    }
  });

  test("the ledger has each code block, with the test that runs it or the reason why none can", () => {
    const entries = Object.entries(LEDGER[page] ?? {});
    const unlisted = blocks.filter(({ code }) => !entries.some(([words]) => code.includes(words)));
    expect(unlisted, "blocks that are in no ledger").toEqual([]);
    const stale = entries.filter(([words]) => !blocks.some(({ code }) => code.includes(words)));
    expect(stale, "entries that match no block").toEqual([]);

    const name = page.replace(/^docs\/|\.md$/g, "");
    const files = entries.map(([, check]) => check).filter((check) => typeof check === "string");
    const unrelated = files.filter((file) => !readFileSync(file, "utf8").includes(name));
    expect(unrelated, "tests that do not read this page").toEqual([]);
  });
});
