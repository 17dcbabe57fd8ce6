import { gatewayTransport } from "../../channels/gateway/transport.ts";
import type { Behaviour, Route, Transport } from "../../channels/kit/channel.ts";
import { type AddressForm, type ChannelModule, inLanguage, type Translated } from "../../channels/kit/module.ts";
import type { ProxySettings } from "../../channels/kit/provider-agent.ts";
import { MODULES } from "../../channels/modules.ts";
import type { Row } from "../../db/database.ts";
import { de } from "../../language/de.ts";
import { en } from "../../language/en.ts";
import { type Localized, languageOf, localize } from "../../language/languages.ts";
import type { Log } from "../../telemetry/log.ts";
import { PORTAL } from "../../vocabulary/portal.ts";
import { apiError, badInput } from "../api-errors.ts";
import type { ChannelFacts } from "../push/facts.ts";

export const DEFAULT_BEHAVIOUR: Behaviour = { answer: "POST", replyTool: null, session: "ROTATE" };
const DEFAULT_IDLE_SECONDS = 7200;
export const DEFAULT_OPEN_TURNS = 100;
const DEFAULT_SYMBOL = "🔌";

/** A module that this installation has. Without credentials it has no transport. */
export interface InstalledModule {
  readonly module: ChannelModule;
  readonly transport: Transport | null;
}

export interface Channel extends ChannelFacts {
  /** In English. */
  readonly label: string;
  readonly labels: Localized;
  readonly symbol: string;
  readonly icon: string | null;
  readonly color: string | null;
  readonly order: number;
  readonly constraint: Localized | null;
  readonly isHosted: boolean;
  readonly transport: Transport | null;
  readonly ignoresStrangers: boolean;
  /** It is linked from the portal, and people can only press there. */
  readonly linksDevices: boolean;
  readonly addressForm?: AddressForm;
  readonly downloadBytesMax?: number;
  /** Some replica has declared credentials for it. This replica may have none. */
  readonly hasCredentials: boolean;
  readonly holdWhileOff: boolean;
  /** Whether a reply is shown in the chat while it is written. */
  readonly drafts: boolean;
  readonly idleSeconds: number;
  readonly maxOpenTurns: number;
  /** The provider's pace over all chats and replicas: the operator's figure, or else the module's. */
  readonly sendsPerSecond: number | null;
  readonly behaviour: Behaviour;
  /** The assistant of a chat's first thread, and of `/new` without a name. */
  readonly assistantId: string | null;
}

export interface Assistant extends Row<"assistant"> {
  readonly label: string;
}

interface CatalogRows {
  readonly revision: number;
  readonly channels: readonly Row<"channel">[];
  readonly gateways: readonly Row<"gateway">[];
  readonly connections: readonly Row<"connection">[];
  readonly assistants: readonly Row<"assistant">[];
  readonly webhooks: readonly Pick<Row<"webhook">, "id" | "batchSize">[];
}

type Description = Pick<Channel, "id" | "label" | "symbol" | "available"> &
  Partial<Channel> &
  Pick<ChannelModule, "defaults">;

/** The installed channels, the gateways and the named assistants, at one revision of the operator's settings. */
export class CatalogSnapshot {
  readonly revision: number;
  /** In display order. */
  readonly channels: readonly Channel[];
  /** By id. */
  readonly assistants: readonly Assistant[];
  readonly #rows: CatalogRows;

  constructor(modules: readonly InstalledModule[], proxy: ProxySettings, rows: CatalogRows) {
    this.revision = rows.revision;
    this.#rows = rows;
    this.assistants = rows.assistants.map((row) => ({ ...row, label: row.label ?? row.tokenName ?? row.id }));
    const hosted = rows.channels.filter((row) => isHosted(row, modules, rows.gateways));
    const descriptions = [
      describePortal(),
      ...modules.filter(({ module }) => !hosted.some(({ id }) => id === module.id)).map(describeModule),
      ...hosted.map((row) => this.#describeHosted(row, proxy)),
    ];
    this.channels = descriptions.map((description, order) => this.#configure(description, order));
  }

  find(id: string): Channel | undefined {
    return this.channels.find((channel) => channel.id === id);
  }

  /** The channel that an input names. */
  named(id: string, field = "channel"): Channel {
    const channel = this.find(id);
    if (!channel)
      throw badInput(
        field,
        `no such channel is installed. There are: ${this.channels.map((each) => each.id).join(", ")}.`,
      );
    return channel;
  }

  /** The same, where the portal makes no sense. */
  namedBesidesPortal(id: string, field = "channel"): Channel {
    if (id === PORTAL) throw badInput(field, "the portal shows every reply and cannot be set. Name another channel.");
    return this.named(id, field);
  }

  readonly labelOf = (id: string, locale = "en"): string => this.find(id)?.labels[languageOf(locale)] ?? id;

  assistant(id: string): Assistant | undefined {
    return this.assistants.find((assistant) => assistant.id === id);
  }

  /** The assistant that an input names. */
  assistantNamed(id: string, field = "assistantId"): Assistant {
    const assistant = this.assistant(id);
    if (!assistant) throw badInput(field, "no such assistant has called yet. An admin can add it with putAssistant.");
    return assistant;
  }

  get gateways(): readonly Row<"gateway">[] {
    return this.#rows.gateways;
  }

  /** Those that are enabled. */
  get webhooks(): CatalogRows["webhooks"] {
    return this.#rows.webhooks;
  }

  connectionsOf(gatewayId: string): Row<"connection">[] {
    return this.#rows.connections.filter((connection) => connection.gatewayId === gatewayId);
  }

  gateway(id: string): Row<"gateway"> | undefined {
    return this.#rows.gateways.find((gateway) => gateway.id === id);
  }

  /** The connection that a hosted channel's route names, whichever provider it announced. */
  connectionAt(route: Route): Row<"connection"> | undefined {
    return this.#rows.connections.find(({ gatewayId, id }) => gatewayId === route.gateway && id === route.connection);
  }

  behaviourOf(channel: Channel, route: Route): Behaviour {
    return (channel.isHosted && this.#connectionFor(channel.id, route)?.behaviour) || channel.behaviour;
  }

  /** The route's own connection while the channel may use it, and otherwise one that it may. */
  #connectionFor(channelId: string, route: Route): Row<"connection"> | undefined {
    const usable = this.#rows.connections.filter(
      ({ gatewayId, provider }) =>
        (provider ?? channelId) === channelId && this.gateway(gatewayId)?.channels.includes(channelId),
    );
    const own = this.connectionAt(route);
    return usable.find((each) => each === own) ?? usable.find((each) => each.provider === channelId) ?? usable[0];
  }

  #describeHosted({ id, label, symbol, maxTextLength }: Row<"channel">, proxy: ProxySettings): Description {
    const available = this.#rows.gateways.some((gateway) => gateway.channels.includes(id));
    const transport = gatewayTransport(id, (route) => {
      const connection = this.#connectionFor(id, route);
      const gateway = connection && this.gateway(connection.gatewayId);
      if (!gateway) return undefined;
      const { url, secret, previousSecret, previousSecretUntil } = gateway;
      const textLength = connection.maxTextLength ?? maxTextLength;
      return { ...connection, proxy, url, secret, previousSecret, previousSecretUntil, maxTextLength: textLength };
    });
    return {
      id,
      label: label ?? id,
      symbol: symbol ?? DEFAULT_SYMBOL,
      isHosted: true,
      available,
      transport: available ? transport : null,
    };
  }

  #configure({ defaults, ...description }: Description, order: number): Channel {
    const row = this.#rows.channels.find(({ id }) => id === description.id);
    const hasCredentials = !description.isHosted && row?.hasCredentials === true;
    return {
      order,
      isPortal: false,
      isHosted: false,
      labels: localize(() => description.label),
      icon: null,
      color: null,
      constraint: null,
      transport: null,
      windowMs: null,
      ignoresStrangers: false,
      linksDevices: false,
      enabled: row?.enabled ?? true,
      enabledSince: row?.enabledSince ?? null,
      hasCredentials,
      drafts: row?.drafts ?? true,
      holdWhileOff: row?.holdWhileOff ?? defaults?.holdWhileOff ?? false,
      idleSeconds: row?.idleSeconds ?? DEFAULT_IDLE_SECONDS,
      maxOpenTurns: row?.maxOpenTurns ?? DEFAULT_OPEN_TURNS,
      sendsPerSecond: row?.sendsPerSecond ?? description.transport?.sendsPerSecond ?? null,
      behaviour: row?.behaviour ?? defaults?.behaviour ?? DEFAULT_BEHAVIOUR,
      assistantId: row?.assistantId ?? null,
      ...description,
      available: description.available || hasCredentials,
    };
  }
}

/**
 * A release may bring a module with the id of a hosted channel. The module takes that channel over only once it is set
 * up and no gateway serves the channel any more.
 */
function isHosted(
  row: Row<"channel">,
  modules: readonly InstalledModule[],
  gateways: CatalogRows["gateways"],
): boolean {
  if (!row.label) return false;
  const installed = modules.find(({ module }) => module.id === row.id);
  const isSetUp = installed !== undefined && (installed.transport !== null || row.hasCredentials);
  return !isSetUp || gateways.some(({ channels }) => channels.includes(row.id));
}

function describePortal(): Description {
  const constraint = { en: en.portalConstraint, de: de.portalConstraint };
  return { id: PORTAL, label: "Portal", symbol: "💬", constraint, isPortal: true, available: true };
}

function describeModule({ module, transport }: InstalledModule): Description {
  const { id, label, symbol = DEFAULT_SYMBOL, icon = null, color = null, constraint } = module;
  const { addressForm, defaults, windowMs = null, ignoresStrangers = false, linksDevices = false } = module;
  const inEveryLanguage = (text: Translated): Localized => localize((language) => inLanguage(text, language));
  return {
    id,
    label: inLanguage(label, "en"),
    labels: inEveryLanguage(label),
    symbol,
    icon,
    color,
    constraint: constraint ? inEveryLanguage(constraint) : null,
    addressForm,
    downloadBytesMax: module.downloadBytesMax,
    defaults,
    windowMs,
    ignoresStrangers,
    linksDevices,
    transport,
    available: transport !== null,
  };
}

export function knownGateway(catalog: CatalogSnapshot, id: string): Row<"gateway"> {
  const gateway = catalog.gateway(id);
  if (!gateway) throw apiError("FORBIDDEN", "No gateway has this token's id. An admin adds one with putGateway.");
  return gateway;
}

/** Says which modules have the id of a channel that a gateway serves. Throws for one that the operator has added. */
export function checkTakenIds(catalog: CatalogSnapshot, modules: readonly InstalledModule[], log: Log): void {
  for (const { module, transport } of modules) {
    const gateway = catalog.gateways.find(({ channels }) => channels.includes(module.id));
    if (!gateway) continue;
    if (!MODULES.includes(module))
      throw new Error(
        `The channel ${module.id} cannot be used, because its id is taken: the gateway ${gateway.id} serves it.`,
      );
    if (transport)
      log.warn({ channel: module.id, gateway: gateway.id }, "a gateway serves this channel, so its module is not used");
  }
}

export function isBuiltIn(channelId: string): boolean {
  return MODULES.some(({ id }) => id === channelId);
}
