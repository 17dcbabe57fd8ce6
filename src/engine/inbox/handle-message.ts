import type { Tx } from "../core.ts";
import { codeIn } from "../people/link-codes.ts";
import { interpret } from "../questions/interpret.ts";
import { addToThread } from "./add-to-thread.ts";
import { recordConversation } from "./choose-thread.ts";
import { handleNew, handleUnlink, isOutdated, parseCommand } from "./commands.ts";
import { finishInbound } from "./finish-inbound.ts";
import { handleAddressChange, rejectGroupLink } from "./handle-address.ts";
import { handleAnswer, handleRefusal, hear } from "./handle-answer.ts";
import { handleLinkCode } from "./handle-link-code.ts";
import { handleStop } from "./handle-stop.ts";
import type { InboundMessage } from "./inbound-message.ts";
import { type Link, lockAddresses, lockLink, recordInbound } from "./links.ts";
import { accepted, type EventOutcome, rejected } from "./outcome.ts";
import { withOwnWords } from "./own-words.ts";
import { tellAfterMessage } from "./question-notices.ts";
import { greetStranger, tellInboundIsOff } from "./rare-notices.ts";
import { checkWritingLimits } from "./writing-limits.ts";

/** Handles what a person wrote: a link code, a command, an answer to a question, or a message for the assistant. */
export async function handleMessage(tx: Tx, message: InboundMessage): Promise<EventOutcome> {
  const { channel, event } = message;
  if (event.formerSender)
    await handleAddressChange(tx, channel.id, { previous: event.formerSender, current: event.sender });
  else await lockAddresses(tx, channel.id, [event.sender]);
  if (channel.isHosted && !event.personal) await rejectGroupLink(tx, channel.id, event.chat);

  const code = event.forwarded ? null : codeIn(event.text);
  const linking = code && (await handleLinkCode(tx, message, code));
  if (linking) return linking;
  if (!event.addressed) return rejected("not_addressed");

  const link = await lockLink(tx, channel.id, { address: event.sender });
  const command = parseCommand(event);
  if (command?.name === "unlink") return handleUnlink(tx, message, link);
  if (!link) {
    await greetStranger(tx, message);
    return rejected("unknown_sender");
  }
  const hasNewFacts = await recordInbound(tx, message, link);
  let outcome: EventOutcome = accepted(link.ownerId);
  if (!link.acceptsInbound) {
    await tellInboundIsOff(tx, message, link);
    outcome = rejected("inbound_off", link.ownerId);
  } else if (command && isOutdated(event, link)) outcome = rejected("outdated_command", link.ownerId);
  else if (command?.name === "new") await handleNew(tx, message, link, command);
  else if (command?.name === "stop") await handleStop(tx, message, link);
  else outcome = await handleWords(tx, await withOwnWords(tx, message, link), link);
  await finishInbound(tx, link, hasNewFacts);
  return outcome;
}

/** Handles what is no command: an answer, a try at one, or a message for the assistant. */
async function handleWords(tx: Tx, message: InboundMessage, link: Link): Promise<EventOutcome> {
  const conversation = await recordConversation(tx, link, message.event);
  const hearing = await hear(tx, message, link, conversation);
  const meaning = hearing && interpret(hearing.facts);
  if (hearing && meaning?.kind === "answer") return handleAnswer(tx, hearing, meaning);
  if (hearing && meaning?.kind === "refused") return handleRefusal(tx, hearing, meaning.miss);

  const { miss, words } = meaning?.kind === "ordinary" ? meaning : {};
  const kept = words === undefined ? message : { ...message, event: { ...message.event, text: words } };
  const overLimit = await checkWritingLimits(tx, kept, link);
  if (overLimit) return overLimit;
  const about = words === undefined ? undefined : miss?.copy?.question;
  const { id: messageId, threadId } = await addToThread(tx, kept, link, { conversation, about });
  if (hearing) await tellAfterMessage(tx, hearing, { miss, threadId });
  return { ...accepted(link.ownerId), messageId };
}
