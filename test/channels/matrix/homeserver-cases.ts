import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { carrying, outboundFileOf, PHOTO } from "../../../src/channels/kit/testing/files.ts";
import { NEVER, outboundOf, transportOf } from "../../../src/channels/kit/testing/rig.ts";
import { matrix } from "../../../src/channels/matrix/index.ts";
import * as q from "../../questions/support.ts";
import { bytesOf, messagesWithFiles, pdf, png, upload } from "../../support/files.ts";
import * as op from "../../support/operations.ts";
import { World } from "../../support/world.ts";
import { MatrixUser } from "./matrix-user.ts";
import { linkedPerson, RAISED_LIMIT, registerAssistant } from "./scene.ts";

const EDIT = "mutation ($input: EditReplyInput!) { editReply(input: $input) { __typename } }";
const RETRACT = "mutation ($input: IdInput!) { retractReply(input: $input) { __typename } }";
const ENCRYPTION = { type: "m.room.encryption", state_key: "", content: { algorithm: "m.megolm.v1.aes-sha2" } };

/** Without `isLimited`, the limit on messages is raised. With it, it is Synapse's default. */
type Start = (options: { isLimited: boolean }) => Promise<{ url: string; close(): Promise<void> }>;

/** Runs a threadcast against a homeserver of its own, for the tests of one `describe`. */
function sceneAt(start: Start, isLimited: boolean) {
  const scene = {} as { world: World; url: string; assistant: MatrixUser };
  let homeserver: Awaited<ReturnType<Start>>;
  beforeAll(async () => {
    homeserver = await start({ isLimited });
    const { assistant, env } = await registerAssistant(homeserver.url, isLimited ? {} : RAISED_LIMIT);
    Object.assign(scene, { url: homeserver.url, assistant, world: await World.create({ channels: [], env }) });
  }, 180_000);
  afterAll(async () => {
    await scene.world?.close();
    await homeserver?.close();
    expect(scene.world.logs.filter((line) => line.startsWith('{"level":"error"'))).toEqual([]);
  });
  return Object.assign(scene, { link: () => linkedPerson(scene.world, scene.url, scene.assistant.id) });
}

/** What the real Synapse and the stand-in must both do with the channel. */
export function describeHomeserver(start: Start) {
  describe("with the rate limit raised", () => {
    const scene = sceneAt(start, false);
    const mention = (text: string, more = {}) => ({
      body: `Helper: ${text}`,
      format: "org.matrix.custom.html",
      formatted_body: `<a href="https://matrix.to/#/${scene.assistant.id}">Helper</a>: ${text}`,
      "m.mentions": { user_ids: [scene.assistant.id] },
      ...more,
    });

    /** A person's room with an account that nothing syncs for, so that only the sender can notice a change. */
    async function unwatchedRoom() {
      const [{ assistant, env }, user] = [
        await registerAssistant(scene.url),
        await MatrixUser.register(scene.url, "ada"),
      ];
      const roomId = await user.createRoom([assistant.id]);
      await assistant.client.joinRoom(roomId);
      const transport = transportOf(matrix, env);
      const outbound = (text: string) =>
        outboundOf({ address: user.id, chat: roomId, branch: null, route: {} }, { text, plain: text });
      const shown = async () => (await assistant.messagesFrom(assistant.id, roomId)).map(({ body }) => body);
      return { assistant, user, roomId, transport, outbound, shown };
    }

    test("a person links, talks, gets a file and approves by a reaction", async () => {
      const { world } = scene;
      const { person, user, roomId, threadId, sees } = await scene.link();
      await user.write(roomId, "Is the release ready?");
      const turn = await q.turnOf(world, person);
      expect(turn.messages).toEqual([{ text: "Is the release ready?", via: "matrix" }]);

      const attachments = [await upload(world, threadId, "Grüße.pdf", pdf(300_000))];
      await world.reply(threadId, "The notes", { attachments });
      const file = await sees("Grüße.pdf");
      expect(file).toMatchObject({ msgtype: "m.file", info: { mimetype: "application/pdf", size: 300_000 } });
      expect((await user.download(file.url)).equals(pdf(300_000))).toBe(true);

      const question = await q.ask(world, turn.thread.id, { turnId: turn.id, explicit: true });
      const asked = await sees("Deploy?");
      expect(asked).toMatchObject({ body: expect.stringContaining("1. Yes\n2. No"), reactions: ["1️⃣", "2️⃣"] });
      await user.react(roomId, asked.event_id, "👍");
      await user.react(roomId, asked.event_id, "1️⃣");
      expect(await sees("Answered: Yes")).toMatchObject({ event_id: asked.event_id, reactions: [] });
      expect(await q.standing(world, question)).toBe("ANSWERED yes");

      await world.complete(turn, `**Done**, @room and ${user.id}.\n\n1 < 2`);
      expect(await sees("Done")).toMatchObject({
        formatted_body: expect.stringContaining(`<b>Done</b>, @room and ${user.id}.<br><br>1 &lt; 2`),
        "m.mentions": expect.toSatisfy((mentions) => Object.keys(mentions).length === 0),
      });
    });

    test("a reply to a push continues its thread, with a file, and an edit follows", async () => {
      const { world } = scene;
      const { person, user, roomId, threadId, sees, written } = await scene.link();
      await world.reply(threadId, "The build failed");
      const reply = { "m.relates_to": { "m.in_reply_to": { event_id: (await sees("The build failed")).event_id } } };
      const { content_uri: url } = await user.client.uploadContent(png("log"), { name: "log.png", type: "image/png" });
      const event_id = await user.write(roomId, "This one?", {
        ...reply,
        msgtype: "m.image",
        filename: "log.png",
        url,
      });
      const attachments = async () => (await messagesWithFiles(person, threadId)).flatMap((each) => each.attachments);
      await expect.poll(attachments).toMatchObject([{ state: "READY", name: "log.png" }]);
      expect(await bytesOf(await fetch(world.url + (await attachments())[0].url))).toEqual(png("log"));

      const changed = { msgtype: "m.image", body: "That one?", filename: "log.png", url };
      await user.write(roomId, "*", { "m.new_content": changed, "m.relates_to": { rel_type: "m.replace", event_id } });
      await expect.poll(written).toEqual([expect.stringContaining("That one?")]);
    });

    test("a read receipt makes every delivery up to it READ, and none after it", async () => {
      const { person, user, roomId, threadId, sees } = await scene.link();
      for (let number = 1; number <= 15; number++) await scene.world.reply(threadId, `Reply ${number}.`);
      const states = async () => (await person.deliveries()).map(({ state }) => state);
      const last = await sees("Reply 15.");
      await user.markRead(roomId, await sees("Reply 13."));
      await expect.poll(states).toEqual([...Array(13).fill("READ"), "SENT", "SENT"]);
      await user.markRead(roomId, last, false);
      await expect.poll(states).toEqual(Array(15).fill("READ"));
      expect(await scene.world.sql("select from inbound_event where outcome = 'DUPLICATE'")).toEqual([]);
    });

    test("a draft becomes its answer, and a retraction leaves no version of it readable", async () => {
      const { world, assistant } = scene;
      const { person, user, roomId, sees, texts } = await scene.link();
      await user.write(roomId, "Tell me");
      const turn = await q.turnOf(world, person);
      await world.assistant.request(op.APPEND_REPLY, { input: { id: turn.reply.id, text: "Secret draft" } });
      const { event_id } = await sees("Secret draft");
      await world.complete(turn, "Secret answer");
      expect(await sees("Secret answer")).toMatchObject({ event_id });
      await world.assistant.request(EDIT, { input: { id: turn.reply.id, text: "Secret correction" } });
      expect(await sees("Secret correction")).toMatchObject({ event_id });

      await world.assistant.request(RETRACT, { input: { id: turn.reply.id } });
      await expect.poll(texts).toEqual([]);
      expect(JSON.stringify(await user.eventsFrom(assistant.id, roomId))).not.toContain("Secret");
    });

    test("a send that is repeated with its key shows once, and a file past the server's limit is refused", async () => {
      const { transport, outbound, shown } = await unwatchedRoom();
      const message = outbound("Once");
      const first = await transport.send(message, NEVER);
      expect(await transport.send(message, NEVER)).toEqual(first);
      const file = {
        id: "1",
        name: "big.zip",
        contentType: "application/zip",
        size: 2 ** 30,
        url: "",
        async *open() {},
      };
      expect(await transport.send({ ...outbound(""), files: [file] }, NEVER)).toMatchObject({ kind: "fileRefused" });
      expect(await shown()).toEqual(["Once"]);
    });

    test("typing is taken, and so is an image, with its size", async () => {
      const { assistant, roomId, transport, outbound } = await unwatchedRoom();
      const { to } = outbound("");
      expect(await transport.showTyping(to, NEVER)).toEqual({ kind: "accepted", providerId: null });
      await transport.send(carrying(to, outboundFileOf(PHOTO)), NEVER);
      const [image] = await assistant.messagesFrom(assistant.id, roomId);
      expect(image).toMatchObject({ msgtype: "m.image", body: PHOTO.name, info: { w: 640, h: 480 } });
      expect(await assistant.download(image.url)).toEqual(PHOTO.bytes);
    });

    test("the longest parts fit an event, also as edits", async () => {
      const { transport, outbound } = await unwatchedRoom();
      for (const unit of ['"\\', "😀", "<&", "a\n", "**a** "]) {
        const [part] = transport.render(
          { heading: null, markdown: unit.repeat(20_000), overflowNote: "…" },
          outbound("").to,
        );
        const sent = await transport.send({ ...outbound(""), part }, NEVER);
        expect(await transport.edit(sent.providerId, { ...outbound(""), part }, NEVER), unit).toEqual(sent);
        expect(sent.kind).toBe("accepted");
      }
    });

    const setState = (type, content) => (user: MatrixUser, roomId) => user.client.sendStateEvent(roomId, type, content);
    const CHANGES = {
      "the person leaves": (user, roomId) => user.client.leave(roomId),
      "the assistant is removed": (user, roomId, assistantId) => user.client.kick(roomId, assistantId),
      "a third is invited": async (user, roomId) =>
        user.client.invite(roomId, (await MatrixUser.register(scene.url, "eve")).id),
      "anybody may join": setState("m.room.join_rules", { join_rule: "public" }),
      "anybody may read": setState("m.room.history_visibility", { history_visibility: "world_readable" }),
      "the room is encrypted": setState(ENCRYPTION.type, ENCRYPTION.content),
    };

    test.for(Object.entries(CHANGES))(
      "when %s, nothing more is written, and the link is rejected",
      async ([, change]) => {
        const { assistant, user, roomId, transport, outbound, shown } = await unwatchedRoom();
        const { providerId } = await transport.send(outbound("Before"), NEVER);
        await change(user, roomId, assistant.id);
        expect(await transport.send(outbound("After"), NEVER)).toMatchObject({ kind: "addressRefused" });
        expect(await transport.edit(providerId, outbound("After"), NEVER)).toMatchObject({ kind: "addressRefused" });
        expect(await shown()).toEqual(["Before"]);

        const linked = await scene.link();
        await change(linked.user, linked.roomId, scene.assistant.id);
        await expect.poll(linked.health).toBe("REJECTED");
      },
    );

    test("a room that has become a group gets no private thread, and pushes follow the person to a new room", async () => {
      const { world, assistant } = scene;
      const { person, user, roomId, threadId, texts, sees, health, written } = await scene.link();
      await user.write(roomId, "Something private");
      const turns = world.assistant.subscribe(op.ON_TURN, { concurrency: 100 });
      onTestFinished(turns.close);
      const nextTurn = () => turns.next(({ thread }) => thread.ownerId === person.id);
      const turn = await nextTurn();
      const guest = await MatrixUser.register(scene.url, "eve");
      await user.client.invite(roomId, guest.id);
      await guest.client.joinRoom(roomId);
      await user.write(roomId, "", mention("Say hello to Eve"));
      const inGroup = await nextTurn();
      expect(inGroup.thread.id).not.toBe(turn.thread.id);
      await world.complete(turn, "The private answer");
      await world.reply(threadId, "A private push");
      await world.complete(inGroup, "Hello Eve");
      await sees("Hello Eve");
      expect([await texts(), await health()]).toEqual([["Hello Eve"], "REJECTED"]);

      const [old, latest] = [await user.createRoom([assistant.id]), await user.createRoom([assistant.id])];
      for (const [room, text] of [
        [old, "Here"],
        [latest, "No, here"],
      ]) {
        await user.write(room, text);
        await expect.poll(written).toContain(text);
      }
      await user.client.leave(old);
      const accepted = "select from inbound_event where owner_id = $1 and outcome = 'ACCEPTED'";
      // The code, four messages and the ends of two chats.
      await expect.poll(() => world.sql(accepted, [person.id])).toHaveLength(7);
      await world.reply(threadId, "Moved");
      await expect
        .poll(() => user.messagesFrom(assistant.id, latest))
        .toMatchObject([{ body: expect.stringContaining("Moved") }]);
    });

    test("an encrypted room is left with the reason, and doctor tells of it and of the account's keys", async () => {
      const { world, assistant } = scene;
      const user = await MatrixUser.register(scene.url, "ada");
      const roomId = await user.createRoom([assistant.id], { initial_state: [ENCRYPTION] });
      await user.write(roomId, await (await world.person()).code("matrix"));
      await expect
        .poll(() => user.eventsFrom(assistant.id, roomId))
        .toMatchObject([
          { content: { membership: "join" } },
          {
            content: {
              membership: "leave",
              reason: expect.stringMatching(/encryption turned off.*ohne Verschlüsselung/),
            },
          },
        ]);
      expect((await world.admin.request(op.INBOUND_EVENTS)).nodes).toContainEqual(
        expect.objectContaining({ outcome: "REJECTED", reason: "encrypted_room" }),
      );
      expect(await transportOf(matrix, world.env).warnings(NEVER)).toEqual([
        expect.stringContaining("left an encrypted room"),
      ]);

      const other = await unwatchedRoom();
      expect([await other.transport.check(NEVER), await other.transport.warnings(NEVER)]).toEqual([[], []]);
      const device = { user_id: other.assistant.id, device_id: other.assistant.client.getDeviceId() };
      await other.assistant.client.uploadKeysRequest({
        device_keys: { ...device, algorithms: [], keys: {}, signatures: {} },
      });
      expect(await other.transport.warnings(NEVER)).toEqual([expect.stringContaining("has encryption keys")]);
    });

    test("what was written while threadcast was down arrives once and in order, however much it is", async () => {
      const { world, assistant } = scene;
      const { user, roomId } = await scene.link();
      await world.replica.stop();
      const texts = Array.from({ length: 70 }, (_, index) => `While away ${index}`);
      for (const text of texts.slice(0, 35)) await user.write(roomId, text);
      const newRoomId = await user.createRoom([assistant.id]);
      for (const text of texts.slice(35)) await user.write(newRoomId, text);

      const transport = transportOf(matrix, world.env);
      let [{ cursor }] = await world.sql("select cursor from poller where channel_id = 'matrix'");
      const heard = [];
      while (heard.length < texts.length) {
        const batch = await transport.poll(cursor, NEVER);
        heard.push(...batch.events.map(({ text }) => text));
        cursor = batch.cursor;
      }
      await world.sql("update poller set cursor = $1 where channel_id = 'matrix'", [cursor]);
      await world.restart();
      expect(heard).toEqual(texts);
    });

    test("a first sync, or one from a place that the server does not know, answers no history", async () => {
      const { assistant, user, roomId, transport } = await unwatchedRoom();
      await user.write(roomId, "Long ago");
      const lost = await transport.poll(JSON.stringify({ user: assistant.id, since: "nowhere", chores: [] }), NEVER);
      const first = await transport.poll(lost.cursor, NEVER);
      await user.write(roomId, "Now");
      const { events } = await transport.poll(first.cursor, NEVER);
      expect([...lost.events, ...first.events, ...events]).toMatchObject([{ text: "Now", personal: true }]);
    });

    test("in a group, only a mention since the invitation counts, and is answered in its thread", async () => {
      const { world, assistant } = scene;
      const { person, user, written } = await scene.link();
      const other = await MatrixUser.register(scene.url, "bob");
      const roomId = await user.createRoom([other.id]);
      await other.client.joinRoom(roomId);
      await user.write(roomId, "", mention("Before the invitation"));
      await user.client.invite(roomId, assistant.id);
      await user.write(roomId, "Among ourselves");
      const root = { event_id: await other.write(roomId, "Lunch at noon?") };
      const inThread = { rel_type: "m.thread", ...root, is_falling_back: true, "m.in_reply_to": root };
      await user.write(roomId, "", mention("Where?", { "m.relates_to": inThread }));
      const turn = await q.turnOf(world, person);
      expect(await written()).toEqual([expect.stringMatching(/> Lunch at noon\?\n\nWhere\?$/)]);

      const question = await q.ask(world, turn.thread.id, { turnId: turn.id });
      const shown = () => user.messagesFrom(assistant.id, roomId);
      await expect
        .poll(shown)
        .toMatchObject([{ "m.relates_to": { rel_type: "m.thread", ...root }, reactions: ["1️⃣", "2️⃣"] }]);
      const [{ event_id, content }] = await shown();
      // Neither another member's press counts, nor the owner's on a copy that a member has made.
      await other.react(roomId, event_id, "1️⃣");
      await user.react(roomId, await other.write(roomId, "", { ...content, body: "Pizza?" }), "1️⃣");
      await user.react(roomId, event_id, "2⃣");
      await expect.poll(() => q.standing(world, question)).toBe("ANSWERED no");
    });
  });

  describe("under Synapse's default rate limit", () => {
    const scene = sceneAt(start, true);

    test("replies go first, and neither a draft nor reactions take their room", async () => {
      const { world, assistant } = scene;
      const { person, user, roomId, threadId, sees, texts } = await scene.link();
      const replies = Array.from({ length: 8 }, (_, index) => `Reply ${index}`);
      for (const text of replies) await world.reply(threadId, text);
      await sees("Reply 7");
      const question = await q.ask(world, threadId);
      await user.write(roomId, "Go on");
      const turn = await q.turnOf(world, person);
      await world.assistant.request(op.APPEND_REPLY, { input: { id: turn.reply.id, text: "A draft" } });
      // Typing shows that the sender has looked at the draft, and has put it off.
      await expect
        .poll(() => world.sql("select from outbound where draft is not null and attempted_at is not null"))
        .toHaveLength(1);

      // The burst is used up, so this has to wait for the homeserver.
      await world.reply(threadId, "One more");
      await sees("One more");
      expect(await texts()).toEqual([...replies, expect.stringContaining("Deploy?"), "One more"]);
      const types = (await user.eventsFrom(assistant.id, roomId)).map(({ type }) => type);
      expect(types).toEqual(["m.room.member", ...Array(11).fill("m.room.message")]);

      await user.react(roomId, (await sees("Deploy?")).event_id, "1️⃣");
      await expect.poll(() => q.standing(world, question)).toBe("ANSWERED yes");
    });
  });
}
