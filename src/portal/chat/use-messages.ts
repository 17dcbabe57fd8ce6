import { useEffect, useState } from "react";
import type { Failure } from "../api/failure.ts";
import { useLive } from "../api/use-live.ts";
import type { MessageFragment } from "../generated/graphql.ts";
import { MESSAGE_CHANGED, MESSAGES } from "./operations.ts";
import { asRun, byCompletion, withoutFalseStarts } from "./order.ts";
import { dequeue } from "./outbox.ts";
import { useConfirmed } from "./outbox-sender.tsx";

/** A file's address lasts an hour, so a thread that stays open is read again well before that. */
const RENEW_FILES_MS = 25 * 60_000;

interface Transcript {
  /** Oldest first. Null until the latest page is here. */
  readonly messages: readonly MessageFragment[] | null;
  readonly failure: Failure | null;
  readonly showEarlier: (() => void) | null;
}

/**
 * Pages are loaded in the order in which messages are shown. The subscription sends their messages and all later ones
 * each time it starts, so its copy always replaces a page's, and nothing is missed while the socket is down.
 */
export function useMessages(threadId: string, currentTurnId: string | undefined): Transcript {
  const [known, setKnown] = useState<ReadonlyMap<string, MessageFragment>>(new Map());
  const [start, setStart] = useState<{ positions: number[]; earlier: string | null; asked: boolean } | null>(null);
  const [renewals, setRenewals] = useState(0);
  /** Adds the messages that are not known yet. */
  const add = (added: readonly MessageFragment[]): void =>
    setKnown((messages) => new Map([...added.map((message) => [message.id, message] as const), ...messages]));

  useConfirmed((id, message) => id === threadId && add([message]));
  useEffect(() => {
    const timer = setInterval(() => setRenewals((count) => count + 1), RENEW_FILES_MS);
    return () => clearInterval(timer);
  }, []);

  const failure = useLive(
    MESSAGES,
    { threadId, before: start?.earlier },
    ({ thread }) => {
      if (!thread) return;
      const { nodes, pageInfo } = thread.transcript;
      const earlier = pageInfo.hasPreviousPage ? (pageInfo.startCursor ?? null) : null;
      add(nodes);
      setStart({
        positions: [...nodes.map(({ position }) => position), ...(start?.positions ?? [])],
        earlier,
        asked: false,
      });
    },
    { pause: start !== null && !start.asked },
  );
  const { from, including } = asRun(start?.positions ?? []);
  useLive(
    MESSAGE_CHANGED,
    { threadId, from, including },
    ({ messages: message }) => {
      // A change to a message from before the loaded pages must not bring it in ahead of its neighbours.
      if (message.position < from && !including.includes(message.position)) return;
      setKnown((messages) => new Map(messages).set(message.id, message));
      // The message can be here long before the answer to its sending.
      if (message.key) dequeue(message.key);
    },
    { pause: start === null, revision: String(renewals) },
  );

  return {
    messages: start && withoutFalseStarts([...known.values()], currentTurnId).sort(byCompletion),
    failure,
    showEarlier: start?.earlier ? () => setStart({ ...start, asked: true }) : null,
  };
}
