import { type ComponentProps, type ReactNode, useState } from "react";
import { useClient } from "urql";
import { OVER_HTTP } from "../api/connection.tsx";
import { failureOf } from "../api/failure.ts";
import { graphql } from "../generated/gql.ts";
import { SavedSwitch } from "../ui/controls.tsx";
import { Confirm } from "../ui/dialogs.tsx";
import { useToast } from "../ui/toast.tsx";
import { useWords } from "../words/words.tsx";

const REPLIES_HELD_ON_CHANNEL = graphql(`
  query RepliesHeldOnChannel($channel: ID!, $threadId: ID) { repliesHeldOnChannel(channel: $channel, threadId: $threadId) }
`);

interface Props extends ComponentProps<typeof SavedSwitch> {
  readonly channel: { readonly id: string; readonly label: string };
  /** Absent for the switch in the settings. */
  readonly threadId?: string;
}

/** Turning a channel on again does not bring back the replies that were held, so their loss is asked about first. */
export function ChannelSwitch({ channel, threadId, save, ...rest }: Props): ReactNode {
  const { channels: words, failures } = useWords();
  const client = useClient();
  const toast = useToast();
  const [atStake, setAtStake] = useState(0);
  const saveOrAsk = async (on: boolean): Promise<object | null> => {
    if (on) return save(true);
    const { data, error } = await client.query(REPLIES_HELD_ON_CHANNEL, { channel: channel.id, threadId }, OVER_HTTP);
    if (error) toast(failures[failureOf(error)]);
    else if (data?.repliesHeldOnChannel) setAtStake(data.repliesHeldOnChannel);
    else return save(false);
    return null;
  };
  return (
    <>
      <SavedSwitch aria-label={channel.label} save={saveOrAsk} {...rest} />
      {atStake > 0 && (
        <Confirm
          title={words.turnOffTitle(channel.label)}
          action={words.turnOffAnyway}
          onConfirm={() => save(false)}
          onClose={() => setAtStake(0)}
        >
          {words.dropsHeld(atStake, channel.label)}
        </Confirm>
      )}
    </>
  );
}
