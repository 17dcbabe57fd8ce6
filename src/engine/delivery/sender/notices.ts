import type { Transport } from "../../../channels/kit/channel.ts";
import { escapeMarkdown } from "../../../channels/kit/markup/escape.ts";
import type { ApprovalEnding, Closing, Operation } from "../../../db/json-columns.ts";
import { queueStandalone } from "../outbound.ts";
import { settleStandalone } from "./endings.ts";
import type { Plan, Standalone } from "./plan.ts";

type Notice = Exclude<Operation, Closing | ApprovalEnding>;

/** A notice or a template. */
export function planNotice(message: Standalone, stored: Notice, transport: Transport): Plan {
  const { key, purpose, ownerId, channelId, part, destination: to } = message;
  const parts =
    stored.type === "notice"
      ? transport.render({ heading: null, markdown: escapeMarkdown(stored.text), overflowNote: "…" }, to)
      : [];
  const content = parts[part];
  const operation = stored.type === "notice" ? content && ({ type: "post", ...content, place: part } as const) : stored;
  if (!operation) return { kind: "done" };
  return {
    kind: "call",
    call: { key, transport, to, operation, thread: null },
    async onAccepted(tx, { providerId }) {
      await settleStandalone(tx, message, { state: "SENT", providerId });
      // A gateway may take so little text that a notice needs several messages.
      const next = { key: key.replace(/\d+$/, String(part + 1)), purpose, part: part + 1, operation: stored };
      if (next.part < parts.length) await queueStandalone(tx, { ownerId, channelId, to }, next);
    },
  };
}
