import { expect, test } from "vitest";
import { NEVER, providerIdOf, rendered, startRig } from "../../../src/channels/kit/testing/rig.ts";
import { matrix } from "../../../src/channels/matrix/index.ts";
import { startMatrixSandbox } from "../../../src/channels/matrix/sandbox/index.ts";
import { failNext } from "../../support/gate.ts";
import { testWith } from "../../support/world.ts";

const buttonsOf = (...labels: string[]) => labels.map((label, index) => ({ id: `b${index}`, label }));

async function start(limit?) {
  const rig = await startRig(matrix, () => startMatrixSandbox(limit));
  const to = await rig.openChat();
  return {
    ...rig,
    to,
    ask: (buttons) => rig.transport.send({ ...rendered(rig.transport, to, "Which?"), buttons }, NEVER),
    reactions: () => (rig.sandbox.chats.received(rig.address).at(-1).buttons ?? []).map(({ reaction }) => reaction),
  };
}

test("each error of the homeserver is sorted, and names no user, room or token", async () => {
  const { sandbox, to, send } = await start();
  for (const [status, errcode, kind] of [
    [403, "M_CONSENT_NOT_GIVEN", "credentialsRefused"],
    [403, "M_USER_SUSPENDED", "credentialsRefused"],
    [404, "M_UNRECOGNIZED", "down"],
    [413, "M_TOO_LARGE", "messageRefused"],
    [500, "M_UNKNOWN", "unknown"],
  ]) {
    const json = { errcode, error: `${to.address} in ${to.chat} by ${sandbox.env.MATRIX_ACCESS_TOKEN}` };
    sandbox.intercept(({ method }) => (method === "PUT" ? { status, json } : null));
    expect(await send(to, "Hello"), errcode).toEqual({ kind, detail: expect.not.stringContaining("sandbox") });
  }
});

test("nothing is written while the room cannot be looked at, and that leaves no doubt", async () => {
  const { sandbox, address, to, send } = await start();
  sandbox.intercept(({ url }) => (url.pathname.endsWith("/state") ? "cut" : null));
  expect(await send(to, "Hello")).toMatchObject({ kind: "down" });
  expect(sandbox.chats.received(address)).toEqual([]);
});

test("a reaction is the number or the letter that its choice is listed with", async () => {
  const { transport, to, ask, reactions } = await start();
  await ask(buttonsOf(..."qrstuvwxyz"));
  expect(reactions().slice(-2)).toEqual(["9️⃣", "🔟"]);
  await ask(buttonsOf("2", "1"));
  expect(reactions()).toEqual(["🇦", "🇧"]);
  expect(transport.buttons(to).fit({ text: "", plain: "" }, buttonsOf("1", "a"))).toBe(false);
});

test("reactions are offered all or none, and drafts give way before them", async () => {
  const { transport, to, ask, reactions } = await start({ perSecond: 0.001, burst: 10 });
  await ask(buttonsOf(..."stuvwxyz"));
  expect([reactions(), transport.drafting(to).isPaused]).toEqual([[], false]);
  await ask(buttonsOf("x", "y"));
  expect([reactions().length, transport.drafting(to).isPaused]).toEqual([2, true]);
  await ask(buttonsOf("x", "y"));
  expect(reactions()).toHaveLength(2);
});

test("a 429 stops drafts, since other replicas have used the limit up", async () => {
  const { sandbox, transport, to, send } = await start({ perSecond: 0.001, burst: 10 });
  failNext(sandbox, { kind: "busy", seconds: 5 });
  await send(to, "Hello");
  expect(transport.drafting(to).isPaused).toBe(true);
});

test("a download goes only to the homeserver's own files", async () => {
  const { sandbox, transport } = await start();
  const paths = [];
  sandbox.onRequest(({ url }) => paths.push(url.pathname));
  for (const url of ["mxc://../config", "mxc://a/../../account/whoami", "mxc://a/b?c", `${sandbox.url}/file`])
    expect(await transport.download({ url }, NEVER), url).toMatchObject({ kind: "refused" });
  expect(paths.filter((path) => !path.endsWith("/sync"))).toEqual([]);
});

test("a question from before a restart of the demo can still be pressed", async () => {
  const before = await start();
  const id = providerIdOf(await before.ask(buttonsOf("x", "y")));
  const { sandbox, address, eventWhere } = await startRig(matrix, async () => {
    const restarted = await startMatrixSandbox();
    for (const message of before.sandbox.chats.all()) restarted.chats.record({ kind: "added", message });
    return restarted;
  });
  // Another person's message shows that the first sync, which answers no history, is over.
  await sandbox.write({ from: sandbox.addressOf(2), text: "Hello" });
  await eventWhere(() => true);
  await sandbox.write({ from: address, text: "", quoting: id, buttonId: "b1" });
  expect(await eventWhere(({ sender }) => sender === address)).toMatchObject({ buttonId: "b1", chat: before.to.chat });
  expect(sandbox.chats.received(address)).toEqual(before.sandbox.chats.received(address));
});

const inWorld = testWith({ channels: ["matrix"] });

inWorld("a notice outlasts more short delays than it would other failures", async ({ world }) => {
  const attempts = failNext(world.providers.matrix, ...Array(11).fill({ kind: "busy", seconds: 0 }));
  const person = await world.person();
  await person.write("matrix", await person.code("matrix"));
  const shown = async () => {
    await world.advance("1 s");
    return world.providers.matrix.chats.received(person.address("matrix"));
  };
  await expect.poll(shown).toMatchObject([{ plain: expect.stringContaining("now linked") }]);
  expect(attempts).toHaveLength(12);
});

inWorld("a gateway from before the module keeps the id and its links, whatever is set", async ({ world }) => {
  const { matrix: homeserver } = world.providers;
  await world.restart({ THREADCAST_CHANNELS: "none" });
  await world.host(["matrix"]);
  const person = await world.person("matrix");
  const threadId = await person.thread({ on: ["matrix"] });
  const requests = [];
  homeserver.onRequest(({ url }) => requests.push(url.pathname));

  await world.restart();
  await world.reply(threadId, "Still here");
  await person.expectPhone("matrix", ["Still here"]);
  expect(requests).toEqual([]);
});
