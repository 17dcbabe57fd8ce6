import type { Core } from "../../src/engine/core.ts";
import type { ThreadChannelState } from "../../src/engine/delivery/load-state.ts";
import type { Decision as Decided } from "../../src/engine/push/decide.ts";
import { labelIn } from "../../src/language/labels.ts";
import { sentenceOf, wordingFor } from "../../src/language/speak.ts";
import type {
  ReasonCode as Reason,
  HealthState as State,
  Verdict as VerdictValue,
} from "../../src/vocabulary/enums.ts";
import { builder, enumOf } from "../builder.ts";

const Verdict = enumOf<VerdictValue>("Verdict", "What happens to a reply on a channel.", {
  SEND: "It goes out.",
  HOLD: "It waits, and keeps its place.",
  SKIP: "It does not go there.",
});

export const ReasonCode = enumOf<Reason>("ReasonCode", "Why a reply is sent, waits or is not sent.", {
  PUSHED: "The thread pushes to the channel.",
  ORIGIN_ANSWER: "It goes back to the conversation that it answers.",
  SHOWN_IN_PORTAL: "The portal shows every reply.",
  HEALTH_UNDETERMINED: "It is sent, although the last attempt could not reach the provider.",
  FALLBACK: "It is sent in place of a push that another channel could not take, or with a question's first reminder.",
  CHANNEL_UNAVAILABLE: "The installation has no credentials for the channel.",
  CHANNEL_DISABLED: "The operator switched the channel off.",
  NOT_LINKED: "The person has proved no address there.",
  LINK_REJECTED: "The provider refused the person's address.",
  NOT_IN_PUSH_SET: "The thread does not push to the channel.",
  NOT_REACHABLE: "The person has not turned the channel on.",
  PUSHED_OFF: "The owner turned the channel off by hand on this thread.",
  TOOL_MODE: "The conversation is answered only through the reply tool.",
  NOT_CURRENT_THREAD: "The conversation that the thread began in has moved on.",
  NOT_ASKED_HERE: "A group gets only the answers to messages written in it.",
  HISTORY: "The channel has been off since the reply completed.",
  SEEN_IN_PORTAL: "Its owner saw the reply before it was pushed.",
  EXPIRED: "It waited for 24 hours, for 7 days on a channel with a window, or past its own `expiresAt`.",
  REROUTED: "It goes to the fallback channel instead.",
  DELETED: "Its thread was deleted.",
  QUEUED: "It waits for its turn.",
  WINDOW_CLOSED: "The provider takes no free text until the person writes again.",
  QUIET_HOURS: "It waits for the owner's quiet hours to end.",
  WAITING_UNSEEN: "It waits to learn whether its owner sees it in the portal.",
  RATE_LIMITED: "The provider asked for a pause.",
  PROVIDER_UNAVAILABLE: "The provider cannot be reached.",
  CREDENTIALS_REFUSED: "The provider refused the installation's credentials.",
  PROVIDER_REFUSED: "The provider refused this message.",
  OUTCOME_UNKNOWN: "The provider did not say whether it arrived.",
  RENDER_FAILED: "The server could not turn the reply into the channel's format.",
  RETRACTED: "The assistant withdrew the reply.",
  SUPERSEDED: "A later reply with the same collapse key, or a later version of this reply, takes its place.",
  QUESTION_CLOSED: "The question ended before this copy was sent.",
  IN_DIGEST: "It goes as part of a digest. It is held until that message is sent, and skipped then.",
});

const HealthState = enumOf<State>("HealthState", "How a person's link on a channel stands.", {
  LINKED: "They have proved an address, and nothing speaks against it.",
  NOT_LINKED: "They have proved no address.",
  UNDETERMINED: "They are linked, but the last attempt could not reach the provider. Replies may still be sent.",
  REJECTED: "The provider refused their address. Writing from it, or linking again, clears this.",
});

export const Health = builder.objectRef<ThreadChannelState>("Health").implement({
  description: "How a person's link on a channel stands.",
  fields: (t) => ({
    state: t.field({ type: HealthState, description: "For programs.", resolve: ({ link }) => link.health }),
    sentence: t.string({
      description: "For the person, in their language.",
      resolve: ({ link, channel, preferences: { locale } }) =>
        wordingFor(locale).health[link.health](labelIn(locale, channel)),
    }),
  }),
});

type DecisionWithSentence = Decided & { readonly sentence: string };

export function withSentence(
  decision: Decided,
  { channel, preferences }: ThreadChannelState,
  core: Core,
): DecisionWithSentence {
  const sentence = sentenceOf({ ...decision, channelId: channel.id }, preferences.locale, core.catalog.current.labelOf);
  return { ...decision, sentence };
}

export const Decision = builder.objectRef<DecisionWithSentence>("Decision").implement({
  description: "An answer of the one function that the sender, the push panel and the settings all ask.",
  fields: (t) => ({
    verdict: t.expose("verdict", { type: Verdict, description: "Yes, not now, or no." }),
    reason: t.expose("reason", { type: ReasonCode, description: "Why, for programs." }),
    sentence: t.exposeString("sentence", { description: "Why, in the owner's language, and what would change a no." }),
  }),
});
