import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parseEnvFile } from "../../src/cli/env-file.ts";

const parse = (text: string) => parseEnvFile(Buffer.from(text));

test.each([
  ["as it should be", "A=1\nB=two words\n"],
  ["with a byte order mark and Windows line ends", "\uFEFFA=1\r\nB=two words\r\n"],
  ["with old Mac line ends, and none at the end", "A=1\rB=two words"],
  ["with spaces and tabs about", " A = 1 \n   \n\tB\t=\ttwo words\u00a0\n"],
  ["with comments", "# a=b\nA=1 # one\n  # c = d\nB='two words'\t# two\n# e=f"],
  ["as a shell script", 'export A=1\nexport  B="two words"\n'],
  ["in lower case", "a=1\nb=two words\n"],
  ["with a later entry that corrects one", "A=0\nB=two words\nA=1\n"],
])("a file reads the same %s", (_, text) => {
  expect(parse(text)).toEqual({ A: "1", B: "two words" });
});

test("a value may be empty, or hold anything in quotes", () => {
  expect(parse(`A=\nB= # none\nC='p#"$x='\nD="one\ntwo\\nthree"\nE=it's a=b`)).toEqual({
    A: "",
    B: "",
    C: 'p#"$x=',
    D: "one\ntwo\nthree",
    E: "it's a=b",
  });
});

test.each([
  ["hunter2", "write NAME=value"],
  ["KEY: hunter2", "write NAME=value"],
  ["=hunter2", "write NAME=value"],
  ["KEY=hunter2#more", "the value of KEY is unclear"],
  ["KEY=#hunter2", "the value of KEY is unclear"],
  ['KEY="hunter2', "the value of KEY is unclear"],
  ['KEY="hunter2" <a@example.com>', "the value of KEY is unclear"],
  ["KEY=“hunter2”", "the value of KEY is unclear"],
  ["hunter2=#", "the value is unclear"],
])("%s is refused by its line number, and not repeated", (line, advice) => {
  const reading = () => parse(`A=1\r\n\r\n${line}\r\nB="2"\r\n`);
  expect(reading).toThrow(`.env, line 3: ${advice}`);
  expect(reading).not.toThrow("hunter2");
});

test.each(["utf16le", "latin1"] as const)("a file in %s is refused", (encoding) => {
  expect(() => parseEnvFile(Buffer.from("A=grüß\n", encoding))).toThrow("Save it as UTF-8");
});

test("the manual's example reads as it says", () => {
  const [, example] = /```sh\n(.*?)```/s.exec(readFileSync("docs/reference/settings.md", "utf8"));
  expect(parse(example)).toMatchObject({
    THREADCAST_CHANNELS: "telegram,email",
    IMESSAGE_PASSWORD: expect.stringMatching(/# or a "$/),
  });
});
