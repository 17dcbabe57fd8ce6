import pLimit from "p-limit";
import type { SandboxMessage, SandboxProvider } from "../channels/kit/sandbox/provider.ts";
import type { Core } from "../engine/core.ts";
import { pause } from "../util/wakeup.ts";
import { COLLEAGUES } from "./people.ts";
import { phoneAddress } from "./phones.ts";

const DRAFT_CHECK_MS = 100;

/** Prints what the sandbox phones receive, each in its order. */
export function printPhones(core: Core, providers: readonly SandboxProvider[]): { stop(): void } {
  const stopping = new AbortController();

  // On the wire a draft is a message like any other. It shows what it was by being gone once its reply has ended.
  async function print(provider: SandboxProvider, { id, chat }: SandboxMessage): Promise<void> {
    const { channel, chats } = provider;
    const running = core.db
      .selectFrom("outbound")
      .select("key")
      .where((where) => where.and({ channelId: channel, purpose: "DRAFT" }))
      .where("dueAt", "is not", null);
    while (!stopping.signal.aborted && (await running.executeTakeFirst().catch(() => undefined))) {
      await pause(DRAFT_CHECK_MS, stopping.signal);
    }
    const message = chats.find(id);
    if (!message || stopping.signal.aborted) return;
    const files = (message.files ?? []).map(({ name, bytes }) => `[${name}, ${bytes.length} bytes]`);
    const shown = [message.plain, ...files].filter(Boolean).join("\n");
    // A reply is anyone's text, and must not steer the terminal.
    const text = shown.replace(/[^\P{Cc}\n]/gu, "").replace(/\n(?=.)/g, "\n    ");
    const colleague = COLLEAGUES.find((each) => phoneAddress(provider, each.id) === chat);
    console.log(
      `[sandbox ${core.catalog.current.labelOf(channel)}${colleague ? ` of ${colleague.name}` : ""}] ${text}\n`,
    );
  }

  for (const provider of providers) {
    const inOrder = pLimit(1);
    provider.chats.watch((activity) => {
      if (activity.kind !== "added" || activity.message.author !== "assistant") return;
      void inOrder(print, provider, activity.message);
    });
  }
  return { stop: () => stopping.abort() };
}
