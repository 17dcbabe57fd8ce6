import type { Scenario } from "../bench.ts";
import { ownFigure, ratioFigure, show } from "../figures.ts";
import { seedPeople, seedReplies } from "../seed.ts";
import { withSender } from "../sender.ts";
import { oneThreadEach } from "../workload.ts";

const TENTHS = 10;
const REPLIES_EACH = 10;

/** One run, because it is long. Each tenth is added when the last is sent, so the tables grow under the replica. */
export const endurance: Scenario = (bench) =>
  bench.empty.withCopy(async (database) => {
    const threads = oneThreadEach(bench.scaled(2000));
    const replies = threads.count * REPLIES_EACH;
    await seedPeople(database, { count: threads.count });
    await seedReplies(database, { threads, each: REPLIES_EACH });
    const tenths = await withSender(database, { profile: bench.profile("endurance") }, async (sender) => {
      const measured = [];
      for (let tenth = 0; tenth < TENTHS; tenth++) {
        if (tenth > 0)
          await seedReplies(database, { threads, each: REPLIES_EACH, firstNumber: tenth * REPLIES_EACH + 1 });
        const rate = await sender.call("drain", replies);
        const { heapBytes, residentBytes } = await sender.call("memory");
        measured.push({ rate, heapMb: heapBytes / 1e6, residentMb: residentBytes / 1e6 });
        console.error(`  tenth ${tenth + 1}: ${show(rate)} replies/s, ${show(heapBytes / 1e6)} MB of heap`);
      }
      return measured;
    });
    const compare = (key: string, label: string) => {
      const [first, last] = [[tenths[0][key]], [tenths[TENTHS - 1][key]]];
      return [
        ownFigure(`${key}InFirstTenth`, `First tenth of ${show(replies * TENTHS)} replies, ${label}`, first),
        ratioFigure(`${key}InLastTenth`, "… last tenth", [last, first], "× that"),
      ];
    };
    return [
      ...compare("rate", "replies/s"),
      ...compare("heapMb", "MB of heap after it"),
      ...compare("residentMb", "resident MB after it"),
    ];
  });
