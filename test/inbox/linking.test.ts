import fc from "fast-check";
import { describe, expect, test as plainTest } from "vitest";
import { EventStore } from "../../src/engine/inbox/store-events.ts";
import { codeIn, hashOfCode, newCode } from "../../src/engine/people/link-codes.ts";
import * as op from "../support/operations.ts";
import { test } from "../support/world.ts";

async function healthOf(world, person, channel = "telegram") {
  await world.settled();
  return (await person.setting(channel)).health.state;
}

describe("a typed code", () => {
  plainTest.for([
    "LINK 7KQ4-M2XD",
    " link 7kq4m2xd\r\n",
    "Link  7KQ4 – M2XD.",
    "link:7 k q 4 m 2 x d",
    "7KQ4-M2XD",
    "7kq4m2xd",
    "\u200eLINK\u00a07KQ4\u2011M2XD",
  ])("%j is the same code", (typed) => {
    expect(codeIn(typed)?.hash).toBe(hashOfCode("7KQ4-M2XD"));
  });

  plainTest.for([
    ["LINK 7KQ4 M2XD", true],
    ["LINK 7KQ0-M2XD", true],
    ["link 2024 data", false],
    ["link this page", false],
    ["LINK 7KQ4-M2X", true],
    ["LINK 7KQ44-M2XD", true],
    ["7KQ4-M2XD", false],
    ["7KQ-M2XD", false],
    ["link the page", undefined],
    ["well-done", undefined],
    ["2345-6789", undefined],
    ["strength", undefined],
  ])("%j is certainly meant as one: %s", ([typed, isCertain]) => {
    expect(codeIn(typed)?.isCertain).toBe(isCertain);
  });

  plainTest("is found in any case and spacing, and no text makes the parser throw", () => {
    fc.assert(
      fc.property(fc.string({ unit: "binary" }), fc.stringMatching(/^[ \t\r\n]{0,5}$/), (noise, gap) => {
        const code = newCode();
        codeIn(`LINK ${noise}`);
        expect(codeIn(`${gap}link ${gap}${code.toLowerCase().replace("-", gap)}${gap}`)?.hash).toBe(hashOfCode(code));
      }),
      { seed: 1 },
    );
  });
});

describe("linking", () => {
  test("a mistyped code is answered after the day's hint, and a code needs no keyword", async ({ world }) => {
    const person = await world.person();
    const message = await person.code("telegram");
    const code = message.slice("LINK ".length);
    for (const text of ["Hello", "Hello?", "LINK 7KQ4-M2X", "7KQ-M2XD", code]) await person.write("telegram", text);
    const told = [/not linked/, /wrong/, /wrong/];
    await person.expectPhone(
      "telegram",
      told.map((words) => expect.stringMatching(words)),
    );
    await person.write("telegram", "AB23-CD45");
    await world.settled();
    expect(await person.threads()).toMatchObject([{ title: "AB23-CD45" }]);
  });

  test("a code that a group saw while the channel was off links nobody later", async ({ world }) => {
    const [person, member] = [await world.person(), await world.person()];
    const code = await person.code("telegram");
    await world.configure("telegram", { enabled: false });
    await person.write("telegram", code, { group: "family" });
    await world.settled();
    await world.configure("telegram", { enabled: true });
    await member.write("telegram", code);
    expect(await healthOf(world, person)).toBe("NOT_LINKED");
  });

  test("a code links its sender once, is stored hashed, and the confirmation names the account", async ({ world }) => {
    const [person, other] = [await world.person(), await world.person()];
    const message = await person.code("telegram");
    expect(JSON.stringify(await world.sql("select * from person_channel"))).not.toContain(message.slice(-4));
    await person.write("telegram", `/start ${message.slice(5)}`);
    const { plain } = await world.providers.telegram.chats.next(() => true);
    expect(plain).toMatch(/account person-1, which can read.*\/unlink/);

    await other.write("telegram", message);
    await other.expectPhone("telegram", [expect.stringContaining("wrong, used or expired")]);
    expect((await person.setting("telegram")).address).toBe(person.address("telegram"));
  });

  test("a code works only on its channel, for 15 minutes, and until the next is issued", async ({ world }) => {
    const person = await world.person();
    const [first, second] = [await person.code("telegram"), await person.code("telegram")];
    await person.write("telegram", first);
    await person.write("whatsapp", second);
    expect([await healthOf(world, person), await healthOf(world, person, "whatsapp")]).toEqual([
      "NOT_LINKED",
      "NOT_LINKED",
    ]);
    await world.advance("15 minutes");
    await person.write("telegram", second);
    expect(await healthOf(world, person)).toBe("NOT_LINKED");
  });

  test("a code sent in a group links nothing and is spent", async ({ world }) => {
    const person = await world.person();
    const code = await person.code("telegram");
    await person.write("telegram", code, { group: "family" });
    await world.settled();
    await person.write("telegram", code);
    expect(await healthOf(world, person)).toBe("NOT_LINKED");
    expect(person.phone("telegram", "family")).toEqual([]);
  });

  test("after five wrong codes a sender is ignored for an hour, even with the right one", async ({ world }) => {
    const person = await world.person();
    for (let count = 0; count < 6; count++) await person.write("telegram", `LINK AAAA-AAA${count}`);
    await person.write("telegram", await person.code("telegram"));
    expect(await healthOf(world, person)).toBe("NOT_LINKED");
    expect(person.phone("telegram").slice(4)).toEqual([
      expect.stringContaining("wrong"),
      expect.stringContaining("Wait 60 minutes"),
    ]);
    const linkCode = person.subscribe('subscription { linkCode(channel: "telegram") { blockedUntil } }');
    expect(Date.parse((await linkCode.next()).blockedUntil)).toBeGreaterThan(Date.now());
    await world.sql("update stranger set wrong_codes_at = array(select unnest(wrong_codes_at) - interval '1 hour')");
    await person.link("telegram");
  });

  test("a linked person's sentence that looks like a code reaches the assistant", async ({ world }) => {
    const person = await world.person("telegram");
    await person.write("telegram", "link this page");
    expect((await world.assistant.subscribe(op.ON_TURN).next()).prompt).toBe("link this page");
  });

  test("another's address is refused until it sends /unlink, and then nothing of theirs reaches it", async ({
    world,
  }) => {
    const [first, second] = [await world.person("telegram"), await world.person()];
    const from = first.address("telegram");
    const turns = world.assistant.subscribe(op.ON_TURN);
    await first.write("telegram", "My secret question");
    const turn = await turns.next();
    const code = await second.code("telegram");
    await second.write("telegram", code, { from });
    expect(await healthOf(world, second)).toBe("NOT_LINKED");

    await first.write("telegram", " /Unlink ");
    await world.settled();
    await second.write("telegram", code, { from });
    expect([await healthOf(world, first), await healthOf(world, second)]).toEqual(["NOT_LINKED", "LINKED"]);
    await world.complete(turn, "The secret answer");
    expect(await first.outcomes()).toEqual(["SKIPPED NOT_LINKED"]);
    await second.write("telegram", "Hello", { from });
    expect((await turns.next()).thread.ownerId).toBe(second.id);
  });

  test("a stranger is told how to link once a day, and a group never", async ({ world }) => {
    const stranger = await world.person();
    await stranger.write("telegram", "Hello?", { group: "family" });
    for (const text of ["Hello?", "Anyone?"]) await stranger.write("telegram", text);
    await stranger.expectPhone("telegram", [expect.stringContaining("not linked")]);
    await world.advance("1 day");
    await stranger.write("telegram", "Hello?");
    await world.settled();
    expect([stranger.phone("telegram").length, stranger.phone("telegram", "family").length]).toEqual([2, 0]);
  });

  test("a link follows a change of id that the provider reports, with its conversation", async ({ world }) => {
    const person = await world.person("whatsapp");
    const turns = world.assistant.subscribe(op.ON_TURN);
    await person.write("whatsapp", "Question");
    const turn = await turns.next();
    const [previous, current] = [person.address("whatsapp"), world.providers.whatsapp.addressOf(99)];
    await new EventStore(world.replica.core).store("whatsapp", [
      { kind: "addressChanged", id: "change", previous, current },
    ]);
    await world.settled();
    await world.complete(turn, "Answer");
    await person.expectPhone("whatsapp", []);
    expect(person.phone("whatsapp", current)).toEqual(["Answer"]);
  });

  test("a block that the provider reports rejects the link", async ({ world }) => {
    const person = await world.person("telegram");
    await world.providers.telegram.block(person.address("telegram"));
    expect(await healthOf(world, person)).toBe("REJECTED");
  });
});
