import { beforeAll, expect, onTestFinished, test } from "vitest";
import { chatOn, handled, sharedWorld, standing } from "../questions/support.ts";
import { png } from "../support/files.ts";
import * as op from "../support/operations.ts";
import { handIn, messageFrom } from "./support.ts";

const CHANNELS = ["whatsapp", "telegram", "slack", "teams", "imessage", "discord", "matrix"];
const PHOTO = { name: "a.png", contentType: "image/png", bytes: png(), shownAs: "image" };
const MESSAGES = "query ($id: ID!) { thread(id: $id) { messages { nodes { role text editedAt } } } }";

const shared = sharedWorld(CHANNELS);
beforeAll(() => shared.world.host(["hosted"]));

async function edit(person, channel, from, text, at?: Date) {
  const provider = shared.world.providers[channel];
  const address = person.address(channel);
  const { id } = provider.chats.all().findLast((each) => each.author === "person" && each.plain.endsWith(from));
  await handled(shared.world, channel, () => provider.edit({ from: address, id, text, at }));
}

/** What the person's newest thread holds of their messages. */
async function written(person) {
  await shared.world.settled();
  const [thread] = await person.threads();
  const messages = thread ? (await person.request(MESSAGES, { id: thread.id })).messages.nodes : [];
  return messages.filter(({ role }) => role === "PERSON").map(({ text, editedAt }) => (editedAt ? `${text} *` : text));
}

/** Connects an assistant, and gives the function that takes the person's next turn. */
async function turnsOf({ id }) {
  await shared.world.settled();
  await shared.world.advance("3 s");
  const turns = shared.world.assistant.subscribe(op.ON_TURN, { concurrency: 100 });
  onTestFinished(turns.close);
  return () => turns.next(({ thread }) => thread.ownerId === id);
}

/** Hands in the versions of one message as a channel would, in any order. */
async function versions() {
  const { world } = shared;
  const person = await world.person("whatsapp");
  const id = `message-of-${person.id}`;
  const receive = async (more) => {
    await handIn(world, "whatsapp", [messageFrom(person.address("whatsapp"), more)]);
    await world.settled();
  };
  const original = (text, more = {}) => receive({ id, text, ...more });
  const edited = (text, atMs, more = {}, sequence = 0) => receive({ text, edit: { of: id, atMs, sequence }, ...more });
  return { person, original, edited, receive };
}

test.for([...CHANNELS, "hosted"])(
  "on %s an edit replaces what is unread, and follows what is read",
  async (channel) => {
    const person = await shared.world.person(channel);
    await handled(shared.world, channel, () => person.write(channel, "Pay Ben 500"));
    await edit(person, channel, "500", "Pay Ben 40");
    expect(await written(person)).toEqual(["Pay Ben 40 *"]);
    expect(await person.threads()).toMatchObject([{ title: "Pay Ben 40" }]);
    const next = await turnsOf(person);
    const turn = await next();
    expect(turn.prompt).toBe("Pay Ben 40\n(The person has edited this message. This is its latest text.)");

    await edit(person, channel, "40", "Pay Ben 4");
    await shared.world.complete(turn, "Paid 40");
    const followUp = "[An earlier message, before its edit]\n> Pay Ben 40\n\n[Edited message]\nPay Ben 4";
    expect((await next()).prompt).toBe(followUp);
    expect(await written(person)).toEqual(["Pay Ben 4 *", followUp]);
  },
);

test.for(CHANNELS)("on %s an edited caption keeps its one photo", async (channel) => {
  const person = await shared.world.person(channel);
  await handled(shared.world, channel, () => person.write(channel, "Pay 500", { files: [PHOTO] }));
  await edit(person, channel, "500", "Pay 40");
  expect(await written(person)).toEqual([expect.stringMatching(/^\[Photo.*\]\nPay 40 \*$/)]);
  const files = "select from file join thread on thread.id = thread_id where owner_id = $1";
  expect(await shared.world.sql(files, [person.id])).toHaveLength(1);
});

test.for([
  [[0, 1, 2], "Pay 500 *"],
  [[0, 2, 1], "Pay 500"],
  [[0, 1, 1], "Pay 40 *"],
  [[1, 0], "[Edited message]\nPay 40"],
  [[2, 1, 0], "[Edited message]\nPay 500"],
  [[1, 0, 2], "[Edited message]\nPay 500 *"],
  [[0, 4, 3], "Pay 2 *"],
])("versions that arrive in the order %j end as the last that was written", async ([order, text]) => {
  const { person, original, edited } = await versions();
  const steps = [
    () => original("Pay 500"),
    () => edited("Pay 40", 1000),
    () => edited("Pay 500", 2000),
    () => edited("Pay 1", 3000, {}, 1),
    () => edited("Pay 2", 3000, {}, 2),
  ];
  for (const step of order) await steps[step]();
  expect(await written(person)).toEqual([text]);
});

test("a change that leaves the words alone starts nothing, whatever the message was", async () => {
  const { person, original, edited } = await versions();
  await original("/new");
  await edited("/new", 1000, { excerpts: [{ kind: "quote", text: "A link's preview" }] });
  expect(await written(person)).toEqual([]);
  await person.expectPhone("whatsapp", ["Started a new thread."]);
});

test("an edit keeps the words of others, and brings a file that is new", async () => {
  const { person, original, edited } = await versions();
  await original("", { excerpts: [{ kind: "forward", text: "Invoice" }] });
  await edited("Pay", 1000);
  await edited("Pay", 2000, { attachments: [{ kind: "file", name: "a.pdf", source: { mediaId: "gone" } }] });
  expect(await written(person)).toEqual(["[Forwarded]\n> Invoice\n\nPay *", "[Edited message]\n[File: a.pdf]"]);
});

test("a file is not lost when its caption's edit comes first", async () => {
  const { person, original, edited } = await versions();
  await edited("Pay 40", 1000);
  await original("Pay 500", { attachments: [{ kind: "file", name: "a.pdf", source: { mediaId: "gone" } }] });
  expect(await written(person)).toEqual(["[Edited message]\nPay 40", "[File: a.pdf]"]);
});

test("in a group, an edit counts if its message did, and only from its writer", async () => {
  const { person, original, edited, receive } = await versions();
  const other = await shared.world.person("whatsapp");
  const inGroup = { chat: "group.climbing", personal: false };
  await original("Pay 500", inGroup);
  await edited("Pay 40", 1000, { ...inGroup, addressed: false });
  await edited("Pay 9", 2000, { ...inGroup, addressed: false, sender: other.address("whatsapp") });
  await receive({ ...inGroup, addressed: false, text: "Gossip", edit: { of: "overheard", atMs: 1 } });
  expect([await written(person), await written(other)]).toEqual([["Pay 40 *"], []]);
});

test("an edit is never a command or a code, and the chat is told", async () => {
  const { person, original, edited } = await versions();
  await original("Hello");
  const texts = ["/unlink", "/stop", "/new", await person.code("telegram")];
  for (const [index, text] of texts.entries()) await edited(text, 1 + index);
  expect(await written(person)).toEqual(["Hello"]);
  await person.expectPhone(
    "whatsapp",
    texts.map(() => expect.stringContaining("never a command")),
  );
});

test("an edit whose text is withheld, or whose message is forgotten, asks for a new message", async () => {
  const { person, edited, receive } = await versions();
  await receive({ edit: { of: null, atMs: 1 } });
  await edited("Pay 500", Date.now(), { sentAtMs: Date.now() - 40 * 86_400_000 });
  expect(await written(person)).toEqual([]);
  await person.expectPhone("whatsapp", Array(2).fill(expect.stringContaining("did not reach the assistant")));
});

test("an edit neither gives an answer nor changes one", async () => {
  const chat = await chatOn(shared.world, "telegram");
  const question = await chat.ask();
  await chat.write("Yse", { quoting: question.copy.id });
  await edit(chat.person, "telegram", "Yse", "Yes");
  expect(await standing(shared.world, question)).toBe("OPEN");

  await chat.write("No", { quoting: question.copy.id });
  await edit(chat.person, "telegram", "No", "Yes");
  expect(await standing(shared.world, question)).toBe("ANSWERED no");
  expect(chat.last().plain).toContain("an edit does not change it");
});

test.for([undefined, "climbing"])("iMessage's text and its link start one turn, in the group %s", async (group) => {
  const person = await shared.world.person("imessage");
  const next = await turnsOf(person);
  await person.write("imessage", "Sum this up https://example.com/a", { group });
  expect((await next()).prompt).toBe("Sum this up\n\nhttps://example.com/a");
});
