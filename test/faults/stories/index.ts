import { pause } from "../../../src/util/wakeup.ts";
import type { History } from "../history.ts";
import { Person } from "../person.ts";
import type { Random } from "../random.ts";
import type { Stage } from "../stage.ts";
import { approvals } from "./approvals.ts";
import { corrections } from "./corrections.ts";
import { digests } from "./digests.ts";
import { drafts } from "./drafts.ts";
import { gateway } from "./gateway.ts";
import { notifications } from "./notifications.ts";
import { questions } from "./questions.ts";
import type { Story } from "./story.ts";

export const STORIES: Record<string, Story<unknown>> = {
  drafts,
  corrections,
  digests,
  questions,
  approvals,
  notifications,
  gateway,
};

/** Links each story's person. The returned function plays the stories, and resolves with the function that records them. */
export async function prepareStories(stage: Stage) {
  const casts = await Promise.all(
    Object.entries(STORIES).map(async ([name, story]) => {
      const arrive = async (_: unknown, number: number) => {
        const person = new Person(stage, number === 0 ? name : `${name}-${number}`);
        for (const channel of story.channels) await person.link(channel);
        await person.startThread(story.channels);
        return person;
      };
      const [person, ...colleagues] = await Promise.all(Array.from({ length: 1 + (story.colleagues ?? 0) }, arrive));
      return { name, story, person, colleagues, threadId: person.threads[0].id };
    }),
  );
  return async (seeded: Random, ending: AbortSignal) => {
    const played = await Promise.all(
      casts.map(async ({ name, story, person, colleagues, threadId }) => {
        const random = seeded.fork(name);
        const phone = (channel: string) => stage.providers.phone(channel, person.addressOn(channel));
        const episodes = [];
        while (!ending.aborted) {
          episodes.push(await story.play({ stage, person, colleagues, threadId, random, phone }, episodes.length));
          await pause(random.between(0, 2000), ending);
        }
        return { name, episodes };
      }),
    );
    return async () => {
      for (const { name, episodes } of played) {
        stage.history.stories[name] = [];
        for (const read of episodes) stage.history.stories[name].push(await read());
      }
    };
  };
}

export function checkStories({ stories }: History): Record<string, string[]> {
  return Object.fromEntries(
    Object.entries(STORIES).map(([name, story]) => [
      name,
      (stories[name] ?? []).flatMap((episode) =>
        [...story.check(episode)].map((found) => `${found}: ${JSON.stringify(episode)}`),
      ),
    ]),
  );
}
