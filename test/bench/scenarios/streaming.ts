import { randomBytes } from "node:crypto";
import { repeated, type Scenario } from "../bench.ts";
import { median, ownFigure, ratioFigure, show } from "../figures.ts";
import type { Database } from "../postgres.ts";
import { asAssistant, signIn } from "../requests.ts";
import { seedPeople } from "../seed.ts";
import { withSender } from "../sender.ts";
import { ownerOf, threadId } from "../workload.ts";

const PIECE_CHARACTERS = 20;
/** How many appends at each end of the reply are measured. */
const SAMPLE = 25;

const START = "mutation ($input: StartReplyInput!) { startReply(input: $input) { message { id } } }";
const APPEND = "mutation ($input: AppendReplyInput!) { appendReply(input: $input) { message { id } } }";
const ON_TEXT = "subscription ($id: ID!) { replyText(id: $id) { offset text } }";
const ON_MESSAGE = "subscription ($threadId: ID!) { messages(threadId: $threadId, from: 1) { text } }";

/** One reply in small appends, with a watcher of each kind that keeps up with every append. */
export const streaming: Scenario = (bench) =>
  bench.empty.withCopy(async (seeded) => {
    const appends = bench.scaled(1000, 2 * SAMPLE);
    await seedPeople(seeded, { count: 1 });
    const runs = await repeated(bench.runs, () =>
      seeded.withCopy((database) => withSender(database, {}, ({ url }) => measure(database, url, appends))),
    );
    const all = (key: keyof (typeof runs)[number]) => runs.map((run) => run[key]);
    const length = show(appends * PIECE_CHARACTERS);
    return [
      ownFigure(
        "appendEarlyWal",
        `WAL of a ${PIECE_CHARACTERS}-character append to a new reply, bytes`,
        all("earlyBytes"),
      ),
      ratioFigure("appendLateWal", `… at ${length} characters`, [all("lateBytes"), all("earlyBytes")], "× that"),
      ownFigure(
        "replyTextWatcher",
        `Text that a watcher of that reply gets from replyText, bytes`,
        all("replyTextBytes"),
      ),
      ownFigure("messagesWatcher", "… from messages", all("messagesBytes")),
    ];
  });

async function measure(database: Database, url: string, appends: number) {
  const [assistant, person] = [await asAssistant(url), await signIn(url, ownerOf(0))];
  const walPosition = async (): Promise<number> =>
    Number((await database.sql("select pg_current_wal_insert_lsn() - '0/0' as bytes"))[0].bytes);
  try {
    const { id } = (await assistant.request(START, { input: { threadId: threadId(0) } })).message;
    const [changes, wholes] = [
      person.subscribe(ON_TEXT, { id }),
      person.subscribe(ON_MESSAGE, { threadId: threadId(0) }),
    ];
    await Promise.all([changes.next(), wholes.next()]);
    const walBytes: number[] = [];
    for (let count = 0; count < appends; count++) {
      const isMeasured = count < SAMPLE || count >= appends - SAMPLE;
      const before = isMeasured ? await walPosition() : 0;
      // Random, since Postgres would compress a repeated text to almost nothing.
      const text = randomBytes(PIECE_CHARACTERS).toString("base64").slice(0, PIECE_CHARACTERS);
      await assistant.request(APPEND, { input: { id, text, offset: count * PIECE_CHARACTERS } });
      if (isMeasured) walBytes.push((await walPosition()) - before);
      await Promise.all([changes, wholes].map((feed) => feed.next((value) => value.text.endsWith(text))));
    }
    const bytesIn = ({ seen }) => seen.reduce((sum: number, { text }) => sum + Buffer.byteLength(text), 0);
    return {
      earlyBytes: median(walBytes.slice(0, SAMPLE)),
      lateBytes: median(walBytes.slice(SAMPLE)),
      replyTextBytes: bytesIn(changes),
      messagesBytes: bytesIn(wholes),
    };
  } finally {
    person.close();
  }
}
