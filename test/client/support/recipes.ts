import * as fs from "node:fs/promises";
import * as ai from "ai";
import * as zod from "zod";
import * as client from "../../../src/client/index.ts";
import { examplesIn } from "../../support/examples.ts";

const MODULES = { ai, zod, "node:fs/promises": fs, "threadcast/client": client };

/** The function that a page of the manual exports, with what the page itself imports. */
export async function recipeIn(page: string, name: string) {
  return evaluate((await examplesIn(page)).find((example) => example.includes(`export function ${name}(`)));
}

/** The default export of a page's example, evaluated anew. */
export async function moduleIn(page: string) {
  return evaluate((await examplesIn(page)).find((example) => example.includes("export default")));
}

/** Runs an example in this process, with the variables that its page takes for granted, and returns what it exports. */
export function evaluate(code: string, given = {}) {
  const body = code
    .replace(/^import (.*) from (".*");$/gm, "const $1 = modules[$2];")
    .replace(/^export (default|(?=function))/m, "return ");
  const run = new Function("modules", ...Object.keys(given), `return (async () => {${body}\n})()`);
  return run(MODULES, ...Object.values(given));
}
