import { type ReactNode, useState } from "react";
import { PORTAL } from "../../../vocabulary/portal.ts";
import { ChannelName } from "../../ui/channel.tsx";
import { Time } from "../../ui/time.tsx";
import { AssistantFilter, momentOf, type Options, PersonFilter, SelectFilter, TimeFilter } from "../filters.tsx";
import type { DeliveryFilter, DeliveryState, ListedDeliveryFragment, ReasonCode } from "../generated/graphql.ts";
import { useAssistantLabels, useChannels, useInstallation } from "../installation.ts";
import { Pager, PersonLink, Rows } from "../parts.tsx";
import type { Params } from "../route.ts";
import { useRead } from "../use-read.ts";
import { useOperatorWords } from "../words/words.ts";
import { DeliveryActions, Why } from "./delivery.tsx";
import { History } from "./history.tsx";
import { DELIVERIES } from "./operations.ts";
import { RetryAll } from "./retry-all.tsx";

export function DeliveriesView({ params }: { params: Params }): ReactNode {
  const { deliveries: words, lists, states, reasons } = useOperatorWords();
  const { channels, isAdmin } = useInstallation();
  const channelOf = useChannels();
  const [opened, open] = useState<ListedDeliveryFragment | null>(null);
  const filter = filterOf(params);
  const read = useRead(DELIVERIES, { filter, after: params.after });
  const stateOptions: Options = [["retryable", words.retryable], ["waiting", words.waiting], ...Object.entries(states)];
  return (
    <>
      <div className="filters">
        <SelectFilter param="state" label={words.state} options={stateOptions} />
        <SelectFilter param="reason" label={words.reason} options={Object.entries(reasons).sort(byLabel)} />
        <SelectFilter
          param="channel"
          label={lists.channel}
          options={channels.filter(({ id }) => id !== PORTAL).map(({ id }) => [id, channelOf(id).label])}
        />
        <AssistantFilter />
        <TimeFilter param="since" label={lists.since} />
        <TimeFilter param="until" label={lists.until} />
      </div>
      <PersonFilter />
      {isAdmin && (
        <RetryAll filter={filter} isOffered={read.data?.deliveries.nodes.some(({ retryable }) => retryable) ?? false} />
      )}
      <div className="card">
        <Rows read={read} items={(data) => data.deliveries.nodes} none={words.none}>
          {(delivery) => <DeliveryRow key={delivery.id} delivery={delivery} onOpen={open} />}
        </Rows>
        <Pager page={read.data?.deliveries.pageInfo} />
      </div>
      {opened && <History delivery={opened} onClose={() => open(null)} />}
    </>
  );
}

const byLabel = ([, one]: [string, string], [, other]: [string, string]): number => one.localeCompare(other);

/** The server refuses a state or reason that it does not know, so a mistyped address never widens a retry. */
function filterOf({ state, reason, channel, assistant, person, since, until }: Params): DeliveryFilter {
  const states = state === "waiting" ? ["PENDING", "HELD"] : state && state !== "retryable" ? [state] : null;
  return {
    states: states as DeliveryState[] | null,
    retryable: state === "retryable" || null,
    reasons: reason ? [reason as ReasonCode] : null,
    channelId: channel,
    assistantId: assistant,
    ownerId: person,
    since: momentOf(since),
    until: momentOf(until),
  };
}

interface RowProps {
  readonly delivery: ListedDeliveryFragment;
  onOpen(delivery: ListedDeliveryFragment): void;
}

function DeliveryRow({ delivery, onOpen }: RowProps): ReactNode {
  const [channelOf, labelOf] = [useChannels(), useAssistantLabels()];
  return (
    <li className="entry">
      <div className="entry-text">
        <Why delivery={delivery} />
        <p className="entry-line hint">
          <Time at={delivery.createdAt} exact />
          <ChannelName channel={channelOf(delivery.channelId)} />
          <PersonLink id={delivery.ownerId} />
          {delivery.assistantId && <bdi>{labelOf(delivery.assistantId)}</bdi>}
        </p>
      </div>
      <DeliveryActions delivery={delivery} onOpen={onOpen} />
    </li>
  );
}
