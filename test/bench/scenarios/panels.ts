import pLimit from "p-limit";
import type { Api } from "../../support/api.ts";
import { repeated, type Scenario } from "../bench.ts";
import { median, ownFigure, ratioFigure, show } from "../figures.ts";
import { CHANNEL } from "../provider.ts";
import { ON_PANEL, signIn, TOGGLE, timeMs } from "../requests.ts";
import { seedPeople } from "../seed.ts";
import { type Sender, withSender } from "../sender.ts";
import { numbersOf, oneThreadEach, ownerOf, threadId } from "../workload.ts";

/** Even, so that the channel ends up on again, and within a person's burst of mutations even when done twice. */
const TOGGLES = 100;
const WARM_UP_PEOPLE = 3;
const OPENING_AT_ONCE = 50;

/** Each panel is another person's and has a socket of its own, which is the dearest way to have them. */
export const panels: Scenario = (bench) =>
  bench.empty.withCopy(async (seeded) => {
    const count = bench.scaled(5000, 2);
    await seedPeople(seeded, { count: count + WARM_UP_PEOPLE });
    const runs = await repeated(bench.runs, () =>
      seeded.withCopy((database) =>
        withSender(database, { profile: bench.profile("panels") }, (sender) =>
          measure(sender, count, 2 * Math.min(bench.scaled(TOGGLES / 2), TOGGLES / 2)),
        ),
      ),
    );
    const all = (key: keyof (typeof runs)[number]) => runs.map((run) => run[key]);
    return [
      ownFigure("toggleWithOnePanel", "Toggle to panel with one open, p50, ms", all("oneMs")),
      ratioFigure("toggleWithManyPanels", `… with ${show(count)} open`, [all("manyMs"), all("oneMs")], "× that"),
      ownFigure("panelHeap", "Heap for each panel and its socket, kB", all("heapKb")),
      ownFigure("panelResident", "Resident memory for each, kB", all("residentKb")),
    ];
  });

async function measure(sender: Sender, count: number, toggles: number) {
  const people: Api[] = [];
  const closeAll = (): void => {
    for (const person of people.splice(0)) person.close();
  };

  /** Returns the function that times toggles of this panel. */
  async function open(thread: number): Promise<() => Promise<number>> {
    const person = await signIn(sender.url, ownerOf(thread));
    people.push(person);
    const panel = person.subscribe(ON_PANEL, { threadId: threadId(thread) });
    await panel.next();
    return async () => {
      const timesMs: number[] = [];
      for (let toggle = 0; toggle < toggles; toggle++) {
        const on = toggle % 2 === 1;
        const shows = ({ rows }) => rows.some((row) => row.channel.id === CHANNEL && row.on === on);
        const [ms] = await Promise.all([
          timeMs(() => panel.next(shows)),
          person.request(TOGGLE, { input: { threadId: threadId(thread), channel: CHANNEL, on } }),
        ]);
        timesMs.push(ms);
      }
      return median(timesMs);
    };
  }

  try {
    for (const thread of numbersOf(oneThreadEach(WARM_UP_PEOPLE, count))) await (await open(thread))();
    closeAll();
    const timeToggles = await open(0);
    const oneMs = await timeToggles();
    const before = await sender.call("memory");
    const fewAtOnce = pLimit(OPENING_AT_ONCE);
    await Promise.all(numbersOf(oneThreadEach(count - 1, 1)).map((thread) => fewAtOnce(open, thread)));
    const after = await sender.call("memory");
    const eachKb = (key: keyof typeof after): number => (after[key] - before[key]) / (count - 1) / 1000;
    return { oneMs, manyMs: await timeToggles(), heapKb: eachKb("heapBytes"), residentKb: eachKb("residentBytes") };
  } finally {
    closeAll();
  }
}
