import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { DEFAULT_PREFERENCES } from "../../src/vocabulary/preferences.ts";
import { testWith } from "../support/world.ts";

const test = testWith({ channels: [], start: false });

const SCALARS = {
  String: "text",
  Int: "integer",
  Float: "double precision",
  BigInt: "bigint",
  Boolean: "boolean",
  Json: "jsonb",
  Bytes: "bytea",
};
const NATIVE = { Uuid: "uuid", "Timestamptz(3)": "timestamp(3) with time zone" };

const source = readFileSync("schema/schema.prisma", "utf8").replace(/\/\/.*/g, "");
const blocks = [...source.matchAll(/^(model|enum) (\w+) \{(.*?)^\}/gms)].map(([, kind, name, body]) => ({
  kind,
  name,
  stored: /@@map\("(\w+)"\)/.exec(body)?.[1] ?? name,
  lines: body.match(/^ *\w.*/gm).map((line) => line.trim()),
}));
const models = blocks.filter(({ kind }) => kind === "model");
const enums = blocks.filter(({ kind }) => kind === "enum");

function columnOf(table: string, line: string) {
  const [, field, type, modifier] = /^(\w+) +(\w+)(\?|\[\])?/.exec(line);
  if (models.some(({ name }) => name === type)) return [];
  const column = /@map\("(\w+)"\)/.exec(line)?.[1] ?? field;
  const stored =
    NATIVE[/@db\.(\S+)/.exec(line)?.[1]] ?? SCALARS[type] ?? enums.find(({ name }) => name === type)?.stored;
  return `${table}.${column} ${stored}${modifier === "[]" ? "[]" : ""} ${modifier === "?" ? "null" : "not null"}`;
}

test("schema.prisma has the migrated columns, with their types and nullability", async ({ world }) => {
  const rows = await world.sql(`
    select format('%s.%s %s %s', relname, attname, format_type(atttypid, atttypmod),
      case when attnotnull then 'not null' else 'null' end) as column
    from pg_attribute join pg_class on pg_class.oid = attrelid
    where relnamespace = 'threadcast'::regnamespace and relkind = 'r' and attnum > 0 and not attisdropped
      and relname not like 'threadcast_migration%'`);
  const described = models.flatMap(({ stored, lines }) => lines.flatMap((line) => columnOf(stored, line)));
  expect(described.sort()).toEqual(rows.map(({ column }) => column).sort());
});

test("schema.prisma has the migrated enums", async ({ world }) => {
  const rows = await world.sql("select enumtypid::regtype || '.' || enumlabel as value from pg_enum");
  const described = enums.flatMap(({ stored, lines }) => lines.map((label) => `${stored}.${label}`));
  expect(described.sort()).toEqual(rows.map(({ value }) => value).sort());
});

test("a stored person starts with the preferences that an unknown person reads as", async ({ world }) => {
  const stored = await world.sql(`insert into person (id) values ('a')
    returning locale, time_zone as "timeZone", unseen_delay_seconds as "unseenDelaySeconds", digest`);
  expect(stored).toEqual([DEFAULT_PREFERENCES]);
});
