import { type ReactNode, useState } from "react";
import { Section } from "../../settings/section.tsx";
import { ChannelName } from "../../ui/channel.tsx";
import { Pending } from "../../ui/states.tsx";
import { Time } from "../../ui/time.tsx";
import { History } from "../deliveries/history.tsx";
import type { ListedDeliveryFragment, PersonQuery } from "../generated/graphql.ts";
import { useChannels, useInstallation } from "../installation.ts";
import { Action, ConfirmedAction, Pager, Rows, Status, ThreadId } from "../parts.tsx";
import { hrefOf, type Params } from "../route.ts";
import { useChange, useRead } from "../use-read.ts";
import { useOperatorWords } from "../words/words.ts";
import { ERASE, PERSON, REPLAY, REVOKE } from "./operations.ts";
import { Reply } from "./reply.tsx";

export function Person({ id, params }: { id: string; params: Params }): ReactNode {
  const { people: words, views } = useOperatorWords();
  const { isAdmin } = useInstallation();
  const [opened, open] = useState<ListedDeliveryFragment | null>(null);
  const read = useRead(PERSON, { id, after: params.after, inboundAfter: params.inboundAfter });
  if (!read.data) return <Pending failure={read.failure} />;
  const [person] = read.data.people.nodes;
  if (!person) return <p className="card card-empty">{words.gone(id)}</p>;
  return (
    <>
      <div className="card entry">
        <div className="entry-text">
          <h2>
            <bdi>{id}</bdi>
          </h2>
          <Links channels={person.linkedChannels} />
        </div>
        <div className="buttons">
          {(["deliveries", "record"] as const).map((view) => (
            <a key={view} className="button" href={hrefOf(view, { person: id })}>
              {views[view]}
            </a>
          ))}
        </div>
      </div>
      <Section title={words.replies} intro={words.repliesIntro}>
        <Rows read={read} items={(data) => data.replyOutcomes.nodes} none={words.noReplies}>
          {(reply) => <Reply key={reply.messageId} reply={reply} onOpen={open} />}
        </Rows>
        <Pager page={read.data.replyOutcomes.pageInfo} />
      </Section>
      <Section title={words.turns} intro={words.turnsIntro}>
        <Rows read={read} items={(data) => data.turnStatus} none={words.noTurns}>
          {(turn) => <Turn key={turn.cursor} turn={turn} />}
        </Rows>
      </Section>
      <Section title={words.inbound} intro={words.inboundIntro}>
        <Rows read={read} items={(data) => data.inboundEvents.nodes} none={words.noInbound}>
          {(event) => <Inbound key={event.id} event={event} />}
        </Rows>
        <Pager param="inboundAfter" page={read.data.inboundEvents.pageInfo} />
      </Section>
      {isAdmin && <Access id={id} />}
      {opened && <History delivery={opened} onClose={() => open(null)} />}
    </>
  );
}

export function Links({ channels }: { channels: readonly string[] }): ReactNode {
  const words = useOperatorWords().people;
  const channelOf = useChannels();
  return (
    <p className="entry-line hint">
      {channels.length === 0 && words.notLinked}
      {channels.map((id) => (
        <ChannelName key={id} channel={channelOf(id)} />
      ))}
    </p>
  );
}

function Turn({ turn: { state, reason, since, threadId } }: { turn: PersonQuery["turnStatus"][number] }): ReactNode {
  const { turnStates, turnFailures } = useOperatorWords().people;
  return (
    <li className="entry">
      <div className="entry-text">
        <p className="entry-line">
          <Status tone={state === "FAILED" ? "danger" : state === "WAITING" ? "warning" : "muted"}>
            {turnStates[state]}
          </Status>
          {reason && turnFailures[reason]}
        </p>
        <p className="entry-line hint">
          <Time at={since} exact /> <ThreadId id={threadId} />
        </p>
      </div>
    </li>
  );
}

function Inbound({ event }: { event: PersonQuery["inboundEvents"]["nodes"][number] }): ReactNode {
  const words = useOperatorWords().people;
  const { isAdmin } = useInstallation();
  const [replay] = useChange(REPLAY);
  const { id, outcome, reason } = event;
  const tone = ({ ACCEPTED: "success", DUPLICATE: "muted", HELD: "warning", REJECTED: "danger" } as const)[outcome];
  // The reasons are an open vocabulary. Those that a person seldom meets are shown as the API has them.
  const reasons: Partial<Record<string, string>> = words.inboundReasons;
  return (
    <li className="entry">
      <div className="entry-text">
        <p className="entry-line">
          <Status tone={tone}>{words.outcomes[outcome]}</Status>
          {reason && (reasons[reason] ?? <code>{reason}</code>)}
        </p>
        <p className="entry-line hint">
          <Time at={event.receivedAt} exact /> <ChannelName channel={useChannels()(event.channelId)} />
        </p>
      </div>
      {isAdmin && outcome === "REJECTED" && reason === "internal_error" && (
        <Action onClick={() => replay({ id })}>{words.replay}</Action>
      )}
    </li>
  );
}

function Access({ id }: { id: string }): ReactNode {
  const words = useOperatorWords().people;
  const [revoke] = useChange(REVOKE);
  const [erase] = useChange(ERASE);
  const [isRevoked, setRevoked] = useState(false);
  const revokeTokens = async (): Promise<object | null> => {
    const revoked = await revoke({ subject: id });
    setRevoked(revoked !== null);
    return revoked;
  };
  return (
    <Section title={words.access}>
      <div className="entry">
        <p className="entry-text muted" role="status">
          {isRevoked ? words.revoked : words.accessHint}
        </p>
        <div className="buttons">
          <ConfirmedAction action={words.revoke} title={words.revokeTitle(id)} onConfirm={revokeTokens}>
            {words.revokeHint}
          </ConfirmedAction>
          <ConfirmedAction action={words.erase} title={words.eraseTitle(id)} onConfirm={() => erase({ id })}>
            {words.eraseHint}
          </ConfirmedAction>
        </div>
      </div>
    </Section>
  );
}
