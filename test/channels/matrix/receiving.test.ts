import { describe, expect, onTestFinished, test, vi } from "vitest";
import { NEVER, transportOf } from "../../../src/channels/kit/testing/rig.ts";
import { matrix } from "../../../src/channels/matrix/index.ts";
import { startMatrixSandbox } from "../../../src/channels/matrix/sandbox/index.ts";
import { eventOf, OWN, read } from "./payloads.ts";

const text = (body: string, more = {}) => ({ msgtype: "m.text", body, ...more });
const pill = (label: string, id = OWN) => `<a href="https://matrix.to/#/${id}">${label}</a>`;
const replyTo = (event_id: string) => ({ "m.relates_to": { "m.in_reply_to": { event_id } } });
const OURS = eventOf(text("Deploy?"), { event_id: "$ours", sender: OWN });
const BOBS = eventOf(text("Yes"), { event_id: "$bobs", sender: "@bob:example.com" });
const history = [OURS, BOBS];

test.each([
  ["Element's pill", text("Q&A bot: hi", { formatted_body: `${pill("Q&amp;A bot")}: hi` }), "hi"],
  ["an escaped id", text("Bot hi", { formatted_body: `${pill("Bot", encodeURIComponent(OWN))} hi` }), "hi"],
  ["a link in Markdown", text(`[Bot](https://matrix.to/#/${OWN}) hi`, { formatted_body: `${pill("Bot")} hi` }), "hi"],
  ["a typed id", text(`${OWN}, !new Trip`), "/new Trip"],
  ["only the list of mentions", text("hi", { "m.mentions": { user_ids: [OWN] } }), "hi"],
  ["a reply to the assistant", text(`> <${OWN}> Deploy?\n> Now?\n\nhi`, replyTo("$ours")), "hi"],
])("in a group, %s addresses the assistant", async (_name, content, expected) => {
  expect(await read(eventOf(content), { history, isOpen: true })).toMatchObject({ addressed: true, text: expected });
});

test.each([
  ["a longer id", text(`${OWN}munity hi`)],
  ["another's pill", text("Bob: hi", { formatted_body: `${pill("Bob", "@bob:example.com")}: hi` })],
  ["a mention of the room", text("@room hi", { "m.mentions": { room: true } })],
  [
    "a mention in the message that is answered",
    text(`> <@bob:example.com> ${OWN}\n\nhi`, {
      ...replyTo("$bobs"),
      formatted_body: `<mx-reply>${pill("hi")}</mx-reply>hi`,
    }),
  ],
])("in a group, %s does not", async (_name, content) => {
  expect(await read(eventOf(content), { history, isOpen: true })).toMatchObject({ addressed: false });
});

test("another's words that are answered stay theirs, and the person's own quotation stays", async () => {
  expect(await read(eventOf(text("> maybe\n\nReally?", replyTo("$bobs"))), { history })).toMatchObject({
    text: "> maybe\n\nReally?",
    excerpts: [{ kind: "quote", text: "Yes", author: "@bob:example.com" }],
  });
});

test("a word that is struck through answers nothing", async () => {
  expect(await read(eventOf(text("yes", { formatted_body: "<del>yes</del>" })))).toMatchObject({ cannotAnswer: true });
});

test.each([
  ["a bot's notice", { msgtype: "m.notice", body: "Beep" }],
  ["a deleted message", {}],
  [
    "an edit of another's message",
    text("* No", { "m.new_content": text("No"), "m.relates_to": { rel_type: "m.replace", event_id: "$bobs" } }),
  ],
])("%s makes no event", async (_name, content) => {
  expect(await read(eventOf(content), { history })).toBeUndefined();
});

describe("a poll", () => {
  const refusal = (status: number, errcode: string, more = {}) => ({ status, json: { errcode, ...more } });

  /** Moves the clock past the longest wait for a retry. */
  function later() {
    vi.setSystemTime(Date.now() + 600_000);
    onTestFinished(() => void vi.useRealTimers());
  }

  /** A transport whose first person has a room already, and which is polled by hand. */
  async function start() {
    const sandbox = await startMatrixSandbox();
    onTestFinished(sandbox.close);
    let cursor: string | null = null;
    const transport = transportOf(matrix, sandbox.env);
    async function poll(through = transport) {
      const batch = await through.poll(cursor, NEVER);
      cursor = batch.cursor;
      return batch.events;
    }
    const write = (person: number, text: string) => sandbox.write({ from: sandbox.addressOf(person), text });
    await write(1, "Hello");
    await poll();
    const [{ chat: roomId }] = await poll();
    return { sandbox, poll, write, roomId };
  }

  test("keeps an invitation that it could not accept, also for another replica", async () => {
    const { sandbox, poll, write } = await start();
    await write(2, "Let me in");
    await poll();
    const busy = refusal(429, "M_LIMIT_EXCEEDED", { retry_after_ms: 0 });
    sandbox.intercept(({ url }) => (url.pathname.endsWith("/join") ? busy : null));
    expect(await poll()).toEqual([]);
    sandbox.intercept(() => null);
    expect(await poll(transportOf(matrix, sandbox.env))).toMatchObject([{ text: "Let me in", personal: true }]);
  });

  test("takes words as a group's if a third member was there, who has left since", async () => {
    const { sandbox, poll, write, roomId } = await start();
    const [person, guest] = [sandbox.addressOf(1), sandbox.addressOf(2)];
    sandbox.homeserver.setMembership(roomId, person, guest, { membership: "invite" });
    await write(1, "Yes");
    const left = {
      room_id: roomId,
      type: "m.room.member",
      sender: guest,
      state_key: guest,
      content: { membership: "leave" },
    };
    sandbox.homeserver.append({ ...left, origin_server_ts: Date.now() + 1 });
    expect(await poll()).toMatchObject([{ text: "Yes", personal: false, addressed: false }]);
  });

  test("loses nothing to a room that fails for hours, and hears the other rooms meanwhile", async () => {
    const { sandbox, poll, write, roomId } = await start();
    await write(1, "Kept");
    sandbox.intercept(({ url }) =>
      decodeURIComponent(url.pathname).includes(roomId) ? refusal(500, "M_UNKNOWN") : null,
    );
    for (let failures = 0; failures < 15; failures++) {
      expect(await poll()).toEqual([]);
      later();
    }
    await write(2, "Elsewhere");
    await poll();
    await write(1, "Kept too");
    expect(await poll()).toMatchObject([{ text: "Elsewhere" }]);

    sandbox.intercept(() => null);
    later();
    expect(await poll(transportOf(matrix, sandbox.env))).toMatchObject([{ text: "Kept" }, { text: "Kept too" }]);
    await write(1, "Live again");
    expect(await poll()).toMatchObject([{ text: "Live again" }]);
  });

  test("gives up a read marker that cannot be followed, and not the message beside it", async () => {
    const { sandbox, poll, write, roomId } = await start();
    await write(1, "Kept");
    const [{ id: eventId }] = sandbox.chats.all();
    sandbox.homeserver.markRead({ roomId, user: sandbox.addressOf(1), eventId, thread: undefined });
    sandbox.intercept(({ url }) => (url.pathname.includes("/context/") ? refusal(500, "M_UNKNOWN") : null));
    for (let failures = 0; failures < 6; failures++) {
      expect(await poll()).toEqual([]);
      later();
    }
    expect(await poll()).toMatchObject([{ text: "Kept" }]);
  });

  test("reads a long gap from its start over several polls, and then what came meanwhile", async () => {
    const { poll, write } = await start();
    const texts = Array.from({ length: 500 }, (_, index) => `Message ${index}`);
    for (const text of texts) await write(1, text);
    const first = await poll();
    expect(first.length).toBeLessThan(texts.length);
    await write(1, "Meanwhile");
    expect([...first, ...(await poll())].map(({ text }) => text)).toEqual([...texts, "Meanwhile"]);
  });

  test("asks for less where a sync or a room's state is too large to read", async () => {
    const { sandbox, poll, write } = await start();
    for (const text of ["One", "Two"]) await write(1, text);
    const huge = { body: Buffer.alloc(17 * 1024 * 1024) };
    sandbox.intercept(({ url }) =>
      /\/state$/.test(url.pathname) || url.searchParams.get("filter")?.includes('"limit":20') ? huge : null,
    );
    expect(await poll()).toMatchObject([
      { text: "One", personal: false },
      { text: "Two", personal: false },
    ]);
  });
});
