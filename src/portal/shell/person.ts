import { createContext, use } from "react";
import { PORTAL } from "../../vocabulary/portal.ts";
import type { ChannelSettingFragment, PersonFragment } from "../generated/graphql.ts";
import { useLanguage } from "../words/words.tsx";

export const PersonContext = createContext<PersonFragment | null>(null);

/** The signed-in person's settings, live. */
export function usePerson(): PersonFragment {
  const person = use(PersonContext);
  if (!person) throw new Error("The person is known only inside the shell.");
  return person;
}

/** Every installed channel but the portal, which has nothing to set. */
export function usePushChannels(): ChannelSettingFragment[] {
  const nameOf = useChannelNames();
  return usePerson()
    .channels.filter(({ channel }) => channel.id !== PORTAL)
    .map((setting) => ({ ...setting, channel: { ...setting.channel, ...nameOf(setting.channel.id) } }));
}

export interface NamedChannel {
  readonly id: string;
  readonly label: string;
  readonly symbol: string;
  readonly icon: string | null;
  readonly color: string | null;
}

/** Channels by id, labelled in the person's language. */
export function useChannelNames(): (id: string) => NamedChannel {
  const { channels } = usePerson();
  const language = useLanguage();
  return (id) => nameChannel(id, channels.find(({ channel }) => channel.id === id)?.channel, language);
}

type Naming = Pick<ChannelSettingFragment["channel"], "labels" | "symbol" | "icon" | "color">;

/** A stored id can outlive its channel, and is then its own label. */
export function nameChannel(id: string, found: Naming | undefined, language: string): NamedChannel {
  const label = found?.labels.find((each) => each.language === language)?.text ?? id;
  return { id, label, symbol: found?.symbol ?? "", icon: found?.icon ?? null, color: found?.color ?? null };
}

export function isLinked({ health }: ChannelSettingFragment): boolean {
  return health.state === "LINKED" || health.state === "UNDETERMINED";
}

export function isReady(setting: ChannelSettingFragment): boolean {
  return setting.reachable && isLinked(setting);
}
