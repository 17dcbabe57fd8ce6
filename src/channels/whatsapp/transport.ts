import { z } from "zod";
import type { Destination, Outbound, SendOutcome, Transport } from "../kit/index.ts";
import { BUTTON_SUPPORT, interactiveOf } from "./buttons.ts";
import { findProblems, findWarnings, readNumber } from "./check.ts";
import { NOT_ON_ALLOW_LIST } from "./errors.ts";
import { callGraph, type GraphResult } from "./graph.ts";
import { download, FILE_SUPPORT, upload } from "./media.ts";
import { render } from "./render.ts";
import type { Settings } from "./settings.ts";
import { receive } from "./webhook.ts";

/** Gives the id of the new message, or null for a request that makes no message. */
const acceptedSchema = z.union([
  z.object({ messages: z.tuple([z.object({ id: z.string() })]) }).transform(({ messages }) => messages[0].id),
  z.object({ success: z.literal(true) }).transform(() => null),
]);

export function whatsAppTransport(settings: Settings): Transport {
  const { WHATSAPP_DISPLAY_NUMBER: displayNumber, WHATSAPP_TEMPLATE: template } = settings;

  function post(to: Destination, fields: object, signal: AbortSignal): Promise<GraphResult<string | null>> {
    const body = { messaging_product: "whatsapp", ...fields };
    const hidden = [to.address, to.chat, to.route.phone];
    return callGraph(settings, `${settings.WHATSAPP_PHONE_NUMBER_ID}/messages`, acceptedSchema, {
      body,
      signal,
      hidden,
    });
  }

  /** A test number's allow list may know a person by only one of their ids. That refusal sends nothing, so the other id is tried. */
  async function postMessage(to: Destination, fields: object, signal: AbortSignal): Promise<SendOutcome> {
    const [preferred, other] = recipientsOf(to);
    const result = await post(to, Object.assign({}, preferred, fields), signal);
    const isUnlisted = !result.ok && result.code === NOT_ON_ALLOW_LIST;
    return outcomeOf(isUnlisted && other ? await post(to, { ...other, ...fields }, signal) : result);
  }

  async function send(outbound: Outbound, signal: AbortSignal): Promise<SendOutcome> {
    const { key, to, files: [file] = [] } = outbound;
    if (!file) return postMessage(to, { biz_opaque_callback_data: key, ...textFieldsOf(outbound) }, signal);
    const media = await upload(settings, file, signal);
    if (media.kind !== "uploaded") return media;
    const outcome = await postMessage(to, { ...media.fields, biz_opaque_callback_data: key }, signal);
    return outcome.kind === "messageRefused" ? { kind: "fileRefused", detail: outcome.detail } : outcome;
  }

  return {
    render,
    send,
    files: () => FILE_SUPPORT,
    buttons: () => BUTTON_SUPPORT,
    download: ({ mediaId = "" }, signal) => download(settings, mediaId, signal),
    check: (signal) => findProblems(settings, signal),
    warnings: (signal) => findWarnings(settings, signal),
    async ping(_to, signal) {
      const result = await readNumber(settings, signal);
      return result.ok || (result.code !== undefined && !["down", "unknown"].includes(result.failure.kind));
    },
    receiptsNameKey: true,
    receive: (request) => receive(request, settings),
    linkUrl: async (code) =>
      displayNumber ? `https://wa.me/${displayNumber}?text=${encodeURIComponent(`LINK ${code}`)}` : null,
    // WhatsApp shows typing only as part of marking a message as read.
    async showTyping(to, signal) {
      const fields = { status: "read", message_id: to.route.messageId, typing_indicator: { type: "text" } };
      return outcomeOf(await post(to, fields, signal));
    },
    ...(template && {
      askToReopen(to, language, signal) {
        const approved = {
          name: template.name,
          language: { policy: "deterministic", code: template.language ?? language },
        };
        return postMessage(to, { type: "template", template: approved }, signal);
      },
    }),
  };
}

function outcomeOf(result: GraphResult<string | null>): SendOutcome {
  return result.ok ? { kind: "accepted", providerId: result.data } : result.failure;
}

function textFieldsOf({ part, withMarkup, buttons }: Outbound): object {
  const body = withMarkup ? part.text : part.plain;
  if (buttons?.length) return { type: "interactive", interactive: interactiveOf(body, buttons) };
  return { type: "text", text: { body, preview_url: false } };
}

/** The ways to address a chat, the best first. A phone number goes in `to`, a business-scoped user id in `recipient`. */
function recipientsOf({ address, route }: Destination): [object, object?] {
  if (route.groupId) return [{ recipient_type: "group", to: route.groupId }];
  if (/^\d+$/.test(address)) return [{ recipient_type: "individual", to: address }];
  const byUserId = { recipient_type: "individual", recipient: address };
  // A change of number changes the user id too. The old number may then be somebody else's.
  const phone = route.userId === address ? route.phone : undefined;
  return phone ? [{ recipient_type: "individual", to: phone }, byUserId] : [byUserId];
}
