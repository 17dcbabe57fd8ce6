import { expect } from "vitest";
import * as op from "../../support/operations.ts";
import type { World } from "../../support/world.ts";
import { MatrixUser } from "./matrix-user.ts";

/** Registers the assistant's account, and gives the settings for it. */
export async function registerAssistant(url: string, more = {}) {
  const assistant = await MatrixUser.register(url, "assistant");
  const env = { MATRIX_HOMESERVER_URL: url, MATRIX_ACCESS_TOKEN: assistant.client.getAccessToken(), ...more };
  return { assistant, env };
}

export const RAISED_LIMIT = { MATRIX_RATE_PER_SECOND: "1000", MATRIX_RATE_BURST: "1000" };

/** A person who has linked Matrix as the manual says, and has a thread that pushes there. */
export async function linkedPerson(world: World, url: string, assistantId: string) {
  const [person, user] = [await world.person(), await MatrixUser.register(url, "ada")];
  const code = await person.code("matrix");
  // Element makes the room with the first message, so the code is there before the assistant is.
  const roomId = await user.createRoom([assistantId]);
  await user.write(roomId, code);
  const all = () => user.messagesFrom(assistantId, roomId);
  await expect.poll(all, { interval: 100 }).toMatchObject([{ body: expect.stringContaining("now linked") }]);

  /** The assistant's messages after the link's confirmation. */
  const shown = async () => (await all()).slice(1);
  return {
    person,
    user,
    roomId,
    shown,
    threadId: await person.thread({ on: ["matrix"] }),
    texts: async () => (await shown()).map(({ body }) => body.replace(/^↪ .*\n/, "")),
    health: async () => (await person.setting("matrix")).health.state,
    /** Waits for the message that has these words. */
    async sees(words: string) {
      const find = async () => (await shown()).find(({ body }) => body.includes(words));
      await expect.poll(find, { interval: 100 }).toBeDefined();
      await world.settled();
      return find();
    },
    /** What the person has written, over all threads. */
    async written() {
      const threads = await Promise.all((await person.threads()).map(({ id }) => person.request(op.THREAD, { id })));
      return threads
        .flatMap(({ messages }) => messages.nodes)
        .filter(({ role }) => role === "PERSON")
        .map(({ text }) => text);
    },
  };
}
