import { z } from "zod";
import { parseJson } from "../../util/text.ts";
import { DAY_MS, MINUTE_MS } from "../../util/time.ts";
import { pause, Wakeup } from "../../util/wakeup.ts";
import type { ChannelEvent } from "./events.ts";

/** Events can go missing with no sign on this side, so the chats are also read while nothing seems wrong. */
const ROUND_GAP_MS = 15 * MINUTE_MS;
const REACH_MS = 29 * DAY_MS; // Event ids are kept for 30 days. An older message could be taken in twice.
const CLOCK_SKEW_MS = MINUTE_MS;
const BURST_CALLS = 20;

const positionSchema = z.object({
  /** Everything that was written before this time has been read. */
  readUntilMs: z.number(),
  /** The pass through all chats that is under way, and the last chat that it has read. */
  round: z.object({ beganMs: z.number(), chat: z.string() }).optional(),
});
type Position = z.output<typeof positionSchema>;

export interface History {
  /** The time between two calls to the provider, after the first 20 of a round. */
  readonly callGapMs: number;
  /** What people wrote or edited in a chat since then, oldest first, under the ids that the same events have live. */
  eventsIn(chat: string, sinceMs: number, signal: AbortSignal): Promise<ChannelEvent[]>;
  /** Chats with a message since then, where the provider lists such. They are read even if nobody is known to be there. */
  chatsWithNews?(sinceMs: number, signal: AbortSignal): Promise<string[]>;
}

/** Reads each chat's history in turn, as `Transport.catchUp`: on a new claim, when hurried, and every 15 minutes. */
export class HistoryRounds {
  readonly #history: History;
  readonly #createdMs = Date.now();
  readonly #wakeup = new Wakeup();
  #claim: AbortSignal | undefined;
  #nextRoundMs = 0;
  #callsInRound = 0;
  #listed: { readonly beganMs: number; readonly chats: readonly string[] } | undefined;

  constructor(history: History) {
    this.#history = history;
  }

  /** Starts the next round without a pause, since events may have been missed. */
  hurry(): void {
    this.#nextRoundMs = 0;
    this.#wakeup.ring();
  }

  /** `eventsIn` awaits this before each call to the provider. */
  async pace(signal: AbortSignal): Promise<void> {
    if (++this.#callsInRound > BURST_CALLS) await pause(this.#history.callGapMs, signal);
  }

  /** Reads one chat. */
  async next(
    cursor: string | null,
    signal: AbortSignal,
    chatAfter: (chat: string) => Promise<string | null>,
  ): Promise<{ events: ChannelEvent[]; cursor: string }> {
    const from = positionSchema.safeParse(parseJson(cursor ?? "")).data;
    // A new claim follows a time in which no replica may have been listening.
    if (signal !== this.#claim) this.#nextRoundMs = from ? 0 : Date.now() + ROUND_GAP_MS;
    this.#claim = signal;
    if (!from) return at({ readUntilMs: this.#createdMs });

    const { readUntilMs, round } = from;
    if (!round) {
      while (Date.now() < this.#nextRoundMs && !signal.aborted)
        await this.#wakeup.wait(signal, this.#nextRoundMs - Date.now());
      signal.throwIfAborted();
      [this.#nextRoundMs, this.#callsInRound] = [Date.now() + ROUND_GAP_MS, 0];
      return at({ readUntilMs, round: { beganMs: Date.now(), chat: "" } });
    }
    const sinceMs = Math.max(readUntilMs - CLOCK_SKEW_MS, Date.now() - REACH_MS);
    if (this.#listed?.beganMs !== round.beganMs)
      this.#listed = { beganMs: round.beganMs, chats: (await this.#history.chatsWithNews?.(sinceMs, signal)) ?? [] };
    const ahead = this.#listed.chats.filter((listed) => listed > round.chat);
    const [chat] = [await chatAfter(round.chat), ...ahead].filter((each) => each !== null).sort();
    if (chat === undefined) return at({ readUntilMs: round.beganMs });
    const events = await this.#history.eventsIn(chat, sinceMs, signal);
    return at({ readUntilMs, round: { ...round, chat } }, events.map(markIfLate));
  }
}

/** For an event that is repeated or was found in the history. Marks a message that was written over a minute ago. */
export function markIfLate<Event extends ChannelEvent>(event: Event): Event {
  const isLate = event.kind === "message" && Date.now() - (event.sentAtMs ?? Date.now()) > MINUTE_MS;
  return isLate ? { ...event, isLate } : event;
}

function at(position: Position, events: ChannelEvent[] = []): { events: ChannelEvent[]; cursor: string } {
  return { events, cursor: JSON.stringify(position) };
}
