import { type ReactNode, useState } from "react";
import { Modal } from "../../ui/dialogs.tsx";
import { useClockLocale } from "../../ui/time.tsx";
import type { ListedDeliveryFragment } from "../generated/graphql.ts";
import { useChannels } from "../installation.ts";
import { Action, Facts, Rows } from "../parts.tsx";
import { useRead } from "../use-read.ts";
import { useOperatorWords } from "../words/words.ts";
import { StateAndReason, Why } from "./delivery.tsx";
import { HISTORY } from "./operations.ts";

/** All that happened to a reply on one channel, with the deliveries that retried or corrected it. */
export function History({ delivery, onClose }: { delivery: ListedDeliveryFragment; onClose(): void }): ReactNode {
  const { deliveries: words, lists } = useOperatorWords();
  const locale = useClockLocale();
  const { id, ownerId, threadId, messageId, channelId } = delivery;
  const [after, setAfter] = useState<string | null>();
  const read = useRead(HISTORY, { id, filter: { ownerId, threadId, messageId, channelId }, after });
  const page = read.data?.deliveryEvents.pageInfo;
  return (
    <Modal title={words.historyOn(useChannels()(channelId).label)} onClose={onClose}>
      <div className="entry-text">
        <Why delivery={read.data?.node?.__typename === "Delivery" ? read.data.node : delivery} />
      </div>
      <div className="card history">
        <Rows read={read} items={(data) => data.deliveryEvents.nodes} none={words.noHistory}>
          {(event) => (
            <li key={event.id} className="entry-text">
              <p className="entry-line">
                <StateAndReason state={event.state} reason={event.reason} />
              </p>
              <p className="entry-line hint">
                <time dateTime={event.at}>{new Date(event.at).toLocaleString(locale)}</time>
                {event.attempts > 0 && <span>{words.attempts(event.attempts)}</span>}
                {event.deliveryId !== id && <span>{event.replaces === id ? words.itsRetry : words.another}</span>}
              </p>
            </li>
          )}
        </Rows>
      </div>
      {page?.hasNextPage && <Action onClick={() => setAfter(page.endCursor)}>{lists.next}</Action>}
      <Facts
        of={[
          [lists.person, ownerId],
          [words.delivery, id],
          [words.reply, messageId],
          [lists.thread, threadId],
        ]}
      />
    </Modal>
  );
}
