import type { Destination, Reply, Transport } from "../../../channels/kit/channel.ts";
import { escapeMarkdown } from "../../../channels/kit/markup/escape.ts";
import type { Operation } from "../../../db/json-columns.ts";
import { wordingFor } from "../../../language/speak.ts";
import { termsOf } from "../../approvals/sentences.ts";
import type { Reader } from "../../core.ts";
import { filesOfMessages } from "../../files/attachments.ts";
import { infoOf } from "../../files/outbound-files.ts";
import { changeableIds } from "../copies.ts";
import { loadFolded } from "../digest.ts";
import type { Delivery } from "../load-deliveries.ts";
import type { ThreadChannelState } from "../load-state.ts";
import { digestLineOf } from "./digest-line.ts";
import { renderText, renderWithFiles, unsentAmong } from "./files.ts";
import { headingOf, type Standing } from "./heading.ts";
import { renderQuestion } from "./question.ts";

/** What a delivery asks of its provider, part by part. */
export async function renderDelivery(
  reader: Reader,
  { delivery, transport, to }: { delivery: Delivery; transport: Transport; to: Destination },
): Promise<Operation[]> {
  const { facts, copy, kind } = delivery;
  const text = delivery.text ?? "";
  const wording = wordingFor(facts.preferences.locale);
  const replyOf = (markdown: string, standing = standingOf(delivery)): Reply =>
    replyFor(facts, markdown, standing, reader.publicUrl);
  const post = (markdown: string): (Operation & { type: "post" })[] =>
    transport.render(replyOf(markdown), to).map((part, place) => ({ type: "post", ...part, place }));
  const changeable = copy ? changeableIds(delivery, copy, facts) : [];

  if (kind === "RETRACTION") {
    if (changeable.length > 0) return changeable.map((providerId) => ({ type: "delete", providerId }));
    const { locale, timeZone } = facts.preferences;
    const time = facts.reply.completedAt.toLocaleString(locale, { timeZone, dateStyle: "medium", timeStyle: "short" });
    return post(escapeMarkdown(wording.retraction(time)));
  }
  const files = delivery.hasFiles
    ? ((await filesOfMessages(reader.db, [facts.messageId])).get(facts.messageId) ?? []).map(infoOf)
    : [];
  const rendering = {
    transport,
    to,
    // An edit stays where the copy stands, and so keeps the copy's heading.
    reply: replyOf(text, copy ? { follows: copy.follows } : undefined),
    notSent: (names: readonly string[]) => wording.files.notSent(names, portalUrlOf(facts, reader.publicUrl)),
  };
  if (kind === "CORRECTION") {
    const [providerId, ...otherIds] = changeable.filter((id) => !copy?.fileMessageIds.includes(id));
    const [part, ...otherParts] =
      providerId && otherIds.length === 0 ? renderText(rendering, unsentAmong(rendering, files)) : [];
    if (providerId && part && otherParts.length === 0)
      return [{ type: "edit", providerId, text: part.text, plain: part.plain }];
    return post(`**${wording.correction}**\n\n${text}`);
  }
  if (facts.reply.question) {
    const question = await reader.db
      .selectFrom("question")
      .selectAll()
      .where("messageId", "=", facts.messageId)
      .executeTakeFirst();
    const approvalId = question?.approvalId;
    const terms = approvalId && (await termsOf(reader.db, approvalId, facts.ownerId, facts.preferences.locale));
    if (question) return renderQuestion(question, { transport, to, state: facts, reply: rendering.reply, terms });
  }
  if (files.length > 0) return renderWithFiles(rendering, files);
  return post(delivery.isDigest ? await digestOf(reader, delivery, text) : text);
}

/** Where a delivery's first message would stand if it were posted now. */
export function standingOf({ lane, facts }: Delivery): Standing {
  return { follows: lane.follows ?? "ownThread", isQuestion: facts.reply.question !== null };
}

/** A reply as it is to be rendered. */
export function replyFor(
  state: ThreadChannelState,
  markdown: string,
  standing: Standing,
  publicUrl: string | null,
): Reply {
  return {
    heading: headingOf(state, markdown, standing),
    markdown,
    overflowNote: wordingFor(state.preferences.locale).overflow(portalUrlOf(state, publicUrl)),
  };
}

function portalUrlOf({ threadId }: ThreadChannelState, publicUrl: string | null): string | null {
  return publicUrl && `${publicUrl}/#/threads/${threadId}`;
}

/** The last reply comes last, so that Markdown which the reply leaves open cannot swallow the rest. */
async function digestOf(reader: Reader, digest: Delivery, lastReply: string): Promise<string> {
  const { count, latest } = await loadFolded(reader, digest);
  if (count === 0) return lastReply;
  const wording = wordingFor(digest.facts.preferences.locale).digest;
  const lines = latest.map((text) => `- ${escapeMarkdown(digestLineOf(text))}`);
  const summary = wording.summary(count + 1, portalUrlOf(digest.facts, reader.publicUrl));
  return [summary, lines.join("\n"), `**${wording.lastReply}**`, lastReply].join("\n\n");
}
