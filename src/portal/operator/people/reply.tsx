import type { ReactNode } from "react";
import { PORTAL } from "../../../vocabulary/portal.ts";
import { ChannelName } from "../../ui/channel.tsx";
import { Time } from "../../ui/time.tsx";
import { DeliveryActions, Why } from "../deliveries/delivery.tsx";
import type { ListedDeliveryFragment, PersonQuery } from "../generated/graphql.ts";
import { useChannels } from "../installation.ts";
import { Facts, ThreadId } from "../parts.tsx";
import { useOperatorWords } from "../words/words.ts";

interface Props {
  readonly reply: PersonQuery["replyOutcomes"]["nodes"][number];
  onOpen(delivery: ListedDeliveryFragment): void;
}

/** One reply on every channel. Those that it was never meant for are folded away, unless it went to none. */
export function Reply({ reply, onOpen }: Props): ReactNode {
  const { people: words, reasons } = useOperatorWords();
  const channelOf = useChannels();
  const deliveries = reply.channels.flatMap(({ delivery }) => delivery ?? []);
  const others = reply.channels.filter(({ channelId, delivery }) => !delivery && channelId !== PORTAL);
  return (
    <li className="reply-outcome">
      <p className="entry-line hint">
        <b>
          <Time at={reply.completedAt} exact />
        </b>
        <ThreadId id={reply.threadId} />
      </p>
      {deliveries.map((delivery) => (
        <div key={delivery.channelId} className="entry">
          <ChannelName channel={channelOf(delivery.channelId)} />
          <div className="entry-text">
            <Why delivery={delivery} />
          </div>
          <DeliveryActions delivery={delivery} onOpen={onOpen} />
        </div>
      ))}
      {others.length > 0 && (
        <details open={deliveries.length === 0}>
          <summary>{deliveries.length === 0 ? words.portalOnly : words.otherChannels(others.length)}</summary>
          <Facts of={others.map(({ channelId, reason }) => [channelOf(channelId).label, reasons[reason]])} />
        </details>
      )}
    </li>
  );
}
