import type { ReactNode } from "react";
import { PORTAL } from "../../../vocabulary/portal.ts";
import { Section } from "../../settings/section.tsx";
import type { PutGatewayInput, SettingsQuery } from "../generated/graphql.ts";
import { useChannels } from "../installation.ts";
import { Facts, Rows } from "../parts.tsx";
import { type Read, useChange } from "../use-read.ts";
import { useOperatorWords } from "../words/words.ts";
import { Adder, Checks, Editor, type Entered, Input } from "./form.tsx";
import { DELETE_GATEWAY, PUT_GATEWAY, ROTATE_GATEWAY } from "./operations.ts";
import { ReceiverActions, useSecret } from "./receivers.tsx";

export function Gateways({ read }: { read: Read<SettingsQuery> }): ReactNode {
  const { settings: all, overview } = useOperatorWords();
  const words = all.gateway;
  const channelOf = useChannels();
  const [[put], [rotate], [remove]] = [useChange(PUT_GATEWAY), useChange(ROTATE_GATEWAY), useChange(DELETE_GATEWAY)];
  const [showSecretOf, secret] = useSecret();
  const inputOf = (id: string, { text, checked }: Entered): PutGatewayInput => ({
    id,
    url: text("url") ?? "",
    channels: checked("channels"),
  });
  // Only a channel with a module has a behaviour of its own.
  const hosted = read.data?.channels.filter(({ id, settings }) => id !== PORTAL && !settings?.behaviour) ?? [];
  const fieldsOf = (gateway?: SettingsQuery["gateways"][number]): ReactNode => (
    <>
      <Input name="url" label={all.url} type="url" required defaultValue={gateway?.url} />
      <Checks
        name="channels"
        label={overview.channels}
        options={hosted.map((channel) => [channel.id, channelOf(channel.id).label])}
        checked={gateway?.channels}
      />
    </>
  );
  const adder = hosted.length > 0 && (
    <Adder
      title={words.add}
      taken={read.data?.gateways.map(({ id }) => id)}
      idField={{ hint: words.idHint }}
      save={(id, entered) => showSecretOf((handleFailure) => put(inputOf(id, entered), handleFailure))}
    >
      {fieldsOf()}
    </Adder>
  );
  return (
    <Section title={words.title} intro={words.intro} action={adder}>
      <Rows read={read} items={({ gateways }) => gateways} none={words.none}>
        {({ id, url, channels, connections }) => (
          <li key={id} className="entry">
            <div className="entry-text">
              <h3 dir="auto">{id}</h3>
              <Facts
                of={[
                  [all.url, url],
                  [overview.channels, channels.map((channel) => channelOf(channel).label).join(", ")],
                  [words.connections, connections.map((connection) => connection.id).join(", ") || words.noConnection],
                ]}
              />
            </div>
            <ReceiverActions
              id={id}
              removeHint={words.removeHint}
              rotate={() => showSecretOf((handleFailure) => rotate({ id }, handleFailure))}
              remove={() => remove({ id })}
            >
              <Editor action={all.edit} title={id} save={(entered) => put(inputOf(id, entered))}>
                {fieldsOf({ id, url, channels, connections })}
              </Editor>
            </ReceiverActions>
          </li>
        )}
      </Rows>
      {secret}
    </Section>
  );
}
