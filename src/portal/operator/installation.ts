import { createContext, use } from "react";
import { type NamedChannel, nameChannel } from "../shell/person.ts";
import { useLanguage } from "../words/words.tsx";
import { graphql } from "./generated/gql.ts";
import type { CatalogQuery, OverviewSubscription } from "./generated/graphql.ts";

export const OVERVIEW = graphql(`
  subscription Overview {
    overview {
      at
      problems { kind channelId assistantId webhookId count since }
      channels { channel { id enabled available } pending held waitingSince counts { hour sent held failed } }
    }
  }
`);

export const CATALOG = graphql(`
  query Catalog {
    channels { id labels { language text } symbol icon color }
    assistants { id label offered }
  }
`);

export type Overview = OverviewSubscription["overview"];

export interface Installation extends CatalogQuery {
  readonly overview: Overview;
  /** False for an observer, who sees the same with no buttons. */
  readonly isAdmin: boolean;
  /** Changes whenever the views should read again. */
  readonly revision: string;
  /** Reads again at once, after a change of the operator's own. */
  refresh(): void;
}

export const InstallationContext = createContext<Installation | null>(null);

export function useInstallation(): Installation {
  const installation = use(InstallationContext);
  if (!installation) throw new Error("The installation is known only inside the operator's page.");
  return installation;
}

export function useChannels(): (id: string) => NamedChannel {
  const { channels } = useInstallation();
  const language = useLanguage();
  return (id) =>
    nameChannel(
      id,
      channels.find((channel) => channel.id === id),
      language,
    );
}

/** A person's own agent is in no list, and is known only by its id. */
export function useAssistantLabels(): (id: string) => string {
  const { assistants } = useInstallation();
  return (id) => assistants.find((assistant) => assistant.id === id)?.label ?? id;
}
