import { text } from "node:stream/consumers";
import { expect, inject, onTestFinished, test } from "vitest";
import { withConnection } from "../../src/db/connection.ts";
import { startThreadcast } from "../../src/testing/index.ts";
import { CHAT_MODULES } from "../support/channels.ts";
import { examplesIn, runExample } from "../support/examples.ts";

test("the manual's tests pass under node:test on a temporary cluster, and the process ends", async () => {
  const code = (await examplesIn("building/testing")).join("\n");
  const { program, exited } = runExample(code, { PATH: process.env.PATH });
  expect(await text(program.stdout)).toMatch(/pass 3\n.*fail 0\n/);
  expect(await exited).toEqual([0, null]);
});

test("a named assistant reaches a phone on every channel, outlasts a failure, and leaves no database", async () => {
  const channels = CHAT_MODULES.map(({ id }) => id);
  const threadcast = await startThreadcast({ channels, databaseUrl: inject("postgresUrl") });
  onTestFinished(() => threadcast.stop());
  const ada = await threadcast.person("ada");
  expect(await threadcast.person("ada")).toBe(ada);
  for (const channel of channels) await ada.client.createRule({ topic: "agent:hr", channel });
  const hr = threadcast.client("assistant:hr", { person: "ada" });
  expect(await hr.person("ada")).toEqual({
    id: "ada",
    known: true,
    locale: "en",
    timeZone: "UTC",
    linkedChannels: channels,
  });

  threadcast.fail("telegram", { kind: "busy", seconds: 1 });
  const { deliveryEventCursors } = await hr.request("{ deliveryEventCursors { latest } }");
  const { id: threadId } = await hr.createThread({ title: "Leave" });
  await hr.postReply({ threadId, text: "Approved" });
  for (const channel of channels) expect((await ada.phone(channel).next()).plain, channel).toContain("Approved");
  const held = hr.subscribe(
    "subscription ($after: String) { deliveryEvents(after: $after, filter: { states: [HELD] }) { assistantId reason } }",
    { after: deliveryEventCursors.latest },
  );
  expect((await held.next()).value).toEqual({ deliveryEvents: { assistantId: "hr", reason: "RATE_LIMITED" } });
  await expect(ada.phone().next(1)).rejects.toThrow("Nothing arrived on whatsapp within 1 ms.");

  await ada.phone().write("Pay 500");
  await ada.phone().edit("Pay 40");
  expect(ada.phone().written()).toMatchObject([{ plain: "Pay 40" }]);
  await expect
    .poll(async () => JSON.stringify(await ada.client.request("{ me { threads { nodes { title } } } }")))
    .toContain("Pay 40");
  await expect(ada.phone("email").edit("Other")).rejects.toThrow("cannot be edited");

  const databases = async () =>
    (
      await withConnection(inject("postgresUrl"), (client) =>
        client.query("select datname from pg_database where datname like 'threadcast_test_%'"),
      )
    ).rows;
  const before = await databases();
  await threadcast.stop();
  expect(await databases()).not.toEqual(expect.arrayContaining(before));
});

test("a channel without a sandbox is named", async () => {
  await expect(startThreadcast({ channels: ["signal"] })).rejects.toThrow(
    'There is no sandbox for "signal". There are: whatsapp',
  );
});
