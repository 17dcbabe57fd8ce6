import { setTimeout as sleep } from "node:timers/promises";
import { MODULES } from "../../../src/channels/modules.ts";
import * as op from "../../support/operations.ts";
import { spawnReplica } from "../../support/program.ts";
import { type Bench, repeated, type Scenario } from "../bench.ts";
import { SECRET } from "../core.ts";
import { type Figure, ownFigure, show } from "../figures.ts";
import { byCallers, mutation, until } from "../load.ts";
import type { Database } from "../postgres.ts";
import { assistantToken, POST_REPLY, signIn, timeMs } from "../requests.ts";
import { seedPeople } from "../seed.ts";
import { replyText, THREADS_EACH, threadId } from "../workload.ts";

const PER_SECOND = 30;
const ASKED = 8;
const ASK = "mutation ($input: AskQuestionInput!) { askQuestion(input: $input) { question { id } } }";

const VARIANTS = [
  { key: "stated", how: "with its pace stated", people: 1500, replicas: 1, isStated: true },
  { key: "learned", how: "without", people: 1500, replicas: 1, isStated: false },
  { key: "shared", how: "with it stated, on three replicas", people: 450, replicas: 3, isStated: true },
];

type Variant = (typeof VARIANTS)[number];

/** One reply to each of many people, through a provider that takes 30 in any second, and urgent questions meanwhile. */
export const announcement: Scenario = async (bench) => {
  const figures: Figure[] = [];
  for (const variant of bench.variants(VARIANTS)) {
    const people = bench.scaled(variant.people, 2);
    const runs = await repeated(bench.runs, () =>
      bench.empty.withCopy((database) => announce(bench, database, { ...variant, people })),
    );
    const figure = (name: keyof (typeof runs)[number], label: string) =>
      ownFigure(
        `${variant.key}Pace.${name}`,
        label,
        runs.map((run) => run[name]),
      );
    figures.push(
      figure("refusals", `${show(people)} people at ${PER_SECOND} a second, ${variant.how}: refusals for each send`),
      figure("share", "… share of the pace that is used, %"),
      figure("questionMs", "… the slowest urgent question, ms"),
    );
  }
  return figures;
};

async function announce(bench: Bench, database: Database, { people, replicas, isStated }: Variant) {
  const asked = Math.min(bench.scaled(ASKED), ASKED);
  await seedPeople(database, { count: people + asked, channel: "telegram" });
  await database.sql(
    "update person_channel set address = 1000 + substr(owner_id, 8)::int, chat = 1000 + substr(owner_id, 8)::int",
  );
  await database.settle();

  const telegram = await MODULES.find(({ id }) => id === "telegram").sandbox({ isDemo: false });
  const takenAtMs: number[] = [];
  let refusals = 0;
  telegram.script(() => {
    if (takenAtMs.at(-PER_SECOND) > performance.now() - 1000) {
      refusals++;
      return { kind: "busy", seconds: 1 };
    }
    takenAtMs.push(performance.now());
    return null;
  });
  const env = { DATABASE_URL: database.url, THREADCAST_JWT_SECRET: SECRET, PORT: "0", ...telegram.env };
  const started = await Promise.all(Array.from({ length: replicas }, () => spawnReplica(env)));
  try {
    const [{ url }] = started;
    const admin = await signIn(url, "admin", "admin");
    if (isStated) await admin.request(op.CONFIGURE, { input: { channel: "telegram", sendsPerSecond: PER_SECOND } });
    const token = await assistantToken();
    const [post, ask] = [mutation(url, POST_REPLY, token), mutation(url, ASK, token)];
    const threadOf = (person: number): string => threadId(person * THREADS_EACH);
    await byCallers(20, people, (person) => post({ threadId: threadOf(person), text: replyText(1) }));

    const questionsMs: number[] = [];
    for (let number = 0; number < asked; number++) {
      const question = { threadId: threadOf(people + number), text: `Deploy ${number}?`, freeText: true, urgent: true };
      const arrived = telegram.chats.next(({ plain }) => plain.includes(question.text));
      questionsMs.push(await timeMs(() => Promise.all([ask(question), arrived])));
      // The questions are spread over the first half of the announcement.
      await sleep((1000 * people) / PER_SECOND / 2 / asked);
    }
    await until(() => takenAtMs.length >= people + asked, 100);
    const usedPerSecond = (1000 * (takenAtMs.length - 1)) / (takenAtMs.at(-1) - takenAtMs[0]);
    return {
      refusals: refusals / takenAtMs.length,
      share: (100 * usedPerSecond) / PER_SECOND,
      questionMs: Math.max(...questionsMs),
    };
  } finally {
    await Promise.all(started.map((replica) => replica.signal("SIGTERM")));
    await telegram.close();
  }
}
