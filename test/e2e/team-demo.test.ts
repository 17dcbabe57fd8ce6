import { expect, test } from "vitest";
import { withConnection } from "../../src/db/connection.ts";
import { Api } from "../support/api.ts";
import { watchPhones } from "../support/demo.ts";
import { freePort } from "../support/ports.ts";
import { launch, scratchDatabase, scratchFolder } from "../support/scratch.ts";

const SCRIPT = { timeout: 60_000 };
const ASKED = "back to version 2.3?";

async function startDemo(env: Record<string, string>) {
  const demo = launch(["demo"], env);
  const [, url] = await demo.prints(/^Portal +(\S+)\/#token=/m);
  await demo.prints(/The nightly build failed/);
  const [ada, bob, cy] = await Promise.all(["demo", "bob", "cy"].map((id) => watchPhones(url, id)));
  return { ...demo, url, ada, bob, cy };
}

/** Presses the first button of the message with these words, once it has arrived. */
async function pressFirst({ shown, write }, channel: string, words: string) {
  const find = () => shown(channel, words).find(({ buttons }) => buttons.length > 0);
  await expect.poll(find, SCRIPT).toBeDefined();
  await write(channel, { quoting: find().id, buttonId: find().buttons[0].id });
}

test("a team approves across a restart while its first person is silent, and other agents reach the phone", async () => {
  const env = {
    DATABASE_URL: await scratchDatabase(),
    THREADCAST_DATA_DIR: scratchFolder(),
    THREADCAST_CHANNELS: "whatsapp,telegram,slack",
    PORT: String(await freePort()),
  };
  const sql = async (text: string) => (await withConnection(env.DATABASE_URL, (db) => db.query(text))).rows;
  const first = await startDemo(env);
  await first.ada.write("whatsapp", { text: "Roll back" });
  await expect.poll(() => first.ada.shown("whatsapp", "needs two approvals"), SCRIPT).toHaveLength(1);
  await expect.poll(() => first.ada.shown("telegram", ASKED)).toHaveLength(1);
  // A kill before a send is recorded may repeat the message, which is another test's subject.
  await expect.poll(() => sql("select from delivery where state = 'PENDING'")).toEqual([]);
  await first.signal("SIGKILL");

  const { ada, bob, cy, url, prints } = await startDemo(env);
  await pressFirst(bob, "telegram", ASKED);
  await expect.poll(() => cy.shown("slack", ASKED)).toHaveLength(1);
  const onTime = `select person_id, message.created_at >= approval.expires_at - interval '1 day' + interval '20 s' as has_waited
    from approver join approval on approval.id = approver.approval_id
      join question on question.id = question_id join message on message.id = message_id order by approver.position`;
  expect((await sql(onTime)).map(Object.values)).toEqual([
    ["demo", false],
    ["bob", true],
    ["cy", true],
  ]);

  // Ada's minute passes.
  await sql(`update question set remind_at = now() where owner_id = 'demo';
    update outbound set attempted_at = attempted_at - interval '1 min'
    where delivery_id in (select id from delivery where owner_id = 'demo')`);
  await expect.poll(() => ada.shown("telegram", "Reminder")).toHaveLength(1);

  await pressFirst(cy, "slack", ASKED);
  for (const [phones, channel] of [
    [ada, "telegram"],
    [bob, "telegram"],
    [cy, "slack"],
  ])
    await expect.poll(() => phones.shown(channel, "Approved by Bob and Cy")).toMatchObject([{ buttons: [] }]);
  await expect.poll(() => ada.shown("whatsapp", "is rolled back"), SCRIPT).toHaveLength(1);

  const [, token] = await prints(/^As Bob +\S+#token=(\S+)$/m);
  expect(await new Api(() => url, token).request("{ me { id } }")).toEqual({ id: "bob" });

  await ada.write("whatsapp", { text: "Fire an alert" });
  await expect.poll(() => ada.shown("telegram", "Firing (2): DiskFull"), SCRIPT).toHaveLength(1);

  await bob.write("telegram", { text: "Play Claude" });
  await pressFirst(bob, "telegram", "npm run build");
  await expect.poll(() => bob.received("telegram").at(-1).text, SCRIPT).toContain('"behavior":"allow"');

  await ada.write("telegram", { text: "/new @orders" });
  await ada.write("telegram", { text: "Two pizzas" });
  await pressFirst(ada, "telegram", "Two pizzas");
  await expect.poll(() => ada.shown("telegram", "It is ordered."), SCRIPT).toHaveLength(1);

  expect(ada.shown("whatsapp", "is rolled back")).toHaveLength(1);
}, 240_000);
