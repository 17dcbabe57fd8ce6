import { expect, test } from "vitest";
import type { Writing } from "../sandbox/provider.ts";
import { destinationOf, NEVER, providerIdOf, rendered } from "./rig.ts";
import type { Subject } from "./subject.ts";

/** The longest id that the contract allows, and labels that a provider could take for markup. */
const YES = { id: "Yes_-0".padEnd(64, "x"), label: "Ja <b> & grün 😀" };

export function testButtons(subject: Subject): void {
  const { start, has, linksDevices, answersGroups, quotesPresses, takesMarkupInLabels } = subject;
  if (!has("buttons")) return;
  const NO = { id: "no", label: takesMarkupInLabels ? "*No*" : "No" };

  async function ask(group?: string) {
    const rig = await start();
    const { sandbox, transport, address } = rig;
    const to = linksDevices ? await rig.openChat() : destinationOf(await rig.write("Hello", { group }));
    const outbound = { ...rendered(transport, to, "Deploy if 1 < 2?"), buttons: [YES, NO] };
    expect(transport.buttons?.(to)?.fit(outbound.part, outbound.buttons)).toBe(true);
    const providerId = providerIdOf(await transport.send(outbound, NEVER));
    const shown = () => sandbox.chats.received(group ?? address);
    async function press(buttonId: string, writing: Partial<Writing> = {}) {
      await sandbox.write({ from: address, text: "", group, quoting: shown()[0]?.id, buttonId, ...writing });
    }
    return { ...rig, to, providerId, shown, press };
  }

  test("buttons arrive under their text, and their labels stay text", async () => {
    const { shown } = await ask();
    expect(shown()).toMatchObject([{ plain: expect.stringContaining("Deploy if 1 < 2?"), buttons: [YES, NO] }]);
  });

  test("the most choices that a question can have either arrive or are said not to fit", async () => {
    const { sandbox, transport, address, openChat } = await start();
    const to = await openChat();
    const support = transport.buttons?.(to) ?? expect.unreachable();
    const sent: unknown[] = [];
    for (const textLength of [10, 1500, 3500])
      for (const [count, labelLength] of [
        [2, 20],
        [3, 20],
        [3, 75],
        [10, 20],
        [10, 75],
      ] as const) {
        const label = (index: number) => `${index}`.padEnd(labelLength, "w");
        const buttons = Array.from({ length: count }, (_, index) => ({ id: `choice-${index}`, label: label(index) }));
        const outbound = { ...rendered(transport, to, "word ".repeat(textLength / 5)), buttons };
        if (!support.fit(outbound.part, buttons)) continue;
        expect(await transport.send(outbound, NEVER)).toMatchObject({ kind: "accepted" });
        sent.push({ buttons });
      }
    expect(sent).not.toEqual([]);
    expect(sandbox.chats.received(address)).toMatchObject(sent);
  });

  test("a press names its button, its presser and its chat", async () => {
    const { to, providerId, press, eventWhere } = await ask();
    await press(YES.id);
    const event = await eventWhere(({ buttonId }) => buttonId === YES.id);
    expect(event).toMatchObject({ sender: to.address, chat: to.chat, personal: true, addressed: true });
    expect([YES.label, ""]).toContain(event.text);
    if (quotesPresses) expect(event.quoted).toContain(providerId);
  });

  test(`a forged press makes no event, a redelivered press keeps its id, and a second press ${linksDevices ? "is a replay" : "has another"}`, async () => {
    const { events, eventWhere, press, write } = await ask();
    await press(NO.id, { forged: true });
    await press(YES.id, { eventNumber: 7 });
    // Where a press is a reaction, a second one takes the place of the first.
    await eventWhere(({ buttonId }) => buttonId === YES.id);
    for (const eventNumber of [7, 8]) await press(YES.id, { eventNumber });
    if (!linksDevices) await write("Done");
    const presses = events.flatMap((event) => (event.kind === "message" && event.buttonId ? [event] : []));
    expect([...new Map(presses.map(({ id, buttonId }) => [id, buttonId])).values()]).toEqual(
      linksDevices ? [YES.id] : [YES.id, YES.id],
    );
  });

  if (answersGroups)
    test("a press in a group names the member who pressed, not the one who was asked", async () => {
      const { sandbox, to, press, eventWhere } = await ask("climbing");
      const other = sandbox.addressOf(2);
      await press(NO.id, { from: other });
      const event = await eventWhere(({ buttonId }) => buttonId === NO.id);
      expect(event).toMatchObject({
        sender: other,
        chat: to.chat,
        branch: to.branch,
        personal: false,
        addressed: true,
      });
    });

  if (has("edit"))
    test("an edit without buttons takes the buttons away", async () => {
      const { transport, to, providerId, shown } = await ask();
      const outcome = await transport.edit?.(
        providerId,
        { ...rendered(transport, to, "Approved"), hadButtons: true },
        NEVER,
      );
      expect(outcome).toMatchObject({ kind: "accepted" });
      expect(shown().map(({ plain, buttons = [] }) => [plain.trim(), buttons])).toEqual([["Approved", []]]);
    });
}
