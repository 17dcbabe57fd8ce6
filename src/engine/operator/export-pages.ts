import { type RawBuilder, sql } from "kysely";
import { NIL } from "uuid";
import type { Db } from "../../db/database.ts";

const ROWS_PER_READ = 500;

/** No page is empty, since client-zip takes an empty chunk for the end of its file. */
export type Pages<Result extends object = object> = AsyncIterable<Result[]>;

/** The rows of `query` in the order of the column `key`, starting behind `start`. */
export async function* pages<Result extends object>(
  db: Db,
  start: string | number,
  key: string,
  query: RawBuilder<unknown>,
  size = ROWS_PER_READ,
): Pages<Result> {
  for (let after: unknown = start; after !== undefined; ) {
    const { rows } = await pageOf<Result>(query, key, after, size).execute(db);
    if (rows.length > 0) yield rows;
    after = (rows[size - 1] as Record<string, unknown> | undefined)?.[key];
  }
}

const PARENTS = { thread: { idType: "uuid", start: NIL }, lane: { idType: "bigint", start: 0 } };

/**
 * The rows of `query` for each of a person's threads or lanes, which `query` knows as `parent.id`. `key` numbers each
 * parent's rows from 1. A page spans parents, so that many small ones do not cost a round trip each.
 */
export async function* pagesOfEach<Result extends object>(
  db: Db,
  { table, ownerId }: { table: keyof typeof PARENTS; ownerId: string },
  key: string,
  query: RawBuilder<unknown>,
  size = ROWS_PER_READ,
): Pages<Result> {
  const { idType, start } = PARENTS[table];
  const owned = sql`select id from ${sql.table(table)} where owner_id = ${ownerId}`;
  for await (const parents of pages<{ id: string }>(db, start, "id", owned)) {
    let ids = parents.map(({ id }) => id);
    let after: unknown = 0;
    while (ids.length > 0) {
      const { rows } = await sql<Record<string, unknown> & { place: number }>`
        select place::int, child.* from unnest(${ids}::${sql.raw(idType)}[]) with ordinality as parent (id, place),
          lateral (${pageOf(query, key, sql`case place when 1 then ${after}::int else 0 end`, size)}) child
        order by parent.place, ${sql.ref(`child.${key}`)} limit ${size}`.execute(db);
      if (rows.length > 0) yield rows.map(({ place: _, ...row }) => row as Result);
      const last = rows[size - 1];
      ids = last ? ids.slice(last.place - 1) : [];
      after = last?.[key];
    }
  }
}

function pageOf<Result>(query: RawBuilder<unknown>, key: string, after: unknown, size: number): RawBuilder<Result> {
  return sql`select * from (${query}) page where ${sql.ref(key)} > ${after} order by ${sql.ref(key)} limit ${size}`;
}
