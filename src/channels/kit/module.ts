import { z } from "zod";
import type { Language } from "../../language/languages.ts";
import type { Log } from "../../telemetry/log.ts";
import type { Behaviour, Transport } from "./channel.ts";
import type { DeviceStore } from "./devices.ts";
import type { SandboxProvider } from "./sandbox/provider.ts";

/** English alone, or English with translations: `{ en: "Email", de: "E-Mail" }`. */
export type Translated = string | ({ readonly en: string } & Partial<Readonly<Record<Language, string>>>);

/** A zod schema for each variable, by name. A `z.object` can also check the variables against each other. */
export type Variables = z.ZodRawShape | z.ZodObject;

type ValuesOf<Given extends Variables> = Given extends z.ZodObject
  ? z.output<Given>
  : { [Name in keyof Given]: z.output<Given[Name]> };

/** All that is particular to one channel. It knows its provider, and nothing of Postgres or GraphQL. */
export interface ChannelModule<Given extends Variables = Variables> {
  /** Lower-case letters, digits, `-` and `_`. Links and rules are stored under it, so it must never change. */
  readonly id: string;
  readonly label: Translated;
  /** An emoji, for where no icon can be drawn. */
  readonly symbol?: string;
  /** The `d` of an SVG path, which is drawn as an outline on a grid of 24 by 24. */
  readonly icon?: string;
  /** As `#rrggbb`, dark enough to carry white text. */
  readonly color?: string;
  /** What the channel cannot do, as a sentence. */
  readonly constraint?: Translated;
  /** The provider takes free text only for this long after the person last wrote. */
  readonly windowMs?: number;
  /** The largest file of a person's that the provider hands over. Whoever sends a larger one is told this size. */
  readonly downloadBytesMax?: number;
  /** Set where anyone can write under another's name, so that answering strangers would be spam. */
  readonly ignoresStrangers?: boolean;
  /**
   * Set where people link in the portal, by registering devices, and send no code. They cannot write there, only press,
   * and a reply is one message. The transport needs `checkDevice` and `deviceKey`.
   */
  readonly linksDevices?: boolean;
  /** Set where the channel is available although none of its variables is set. */
  readonly needsNoSettings?: boolean;
  /** What an operator may type as a person's address. Without it, any text is taken. */
  readonly addressForm?: AddressForm;
  /** The operator's settings until `configureChannel` changes them. */
  readonly defaults?: { readonly holdWhileOff?: boolean; readonly behaviour?: Behaviour };
  /** The environment variables that it reads. If it has some and none is set, the channel is unavailable. */
  readonly variables?: Given;
  /** Makes the transport, without touching the network. Every command calls it, also one that sends nothing. */
  create(env: ValuesOf<Given>, context: ModuleContext): Transport;
  /** Starts a stand-in for the provider, for the demo and for tests. Import it here, so that a server never loads it. */
  sandbox?(options: { readonly isDemo: boolean }): Promise<SandboxProvider>;
}

export interface ModuleContext {
  /** Its lines name the channel. Keep people's text and addresses out of them. */
  readonly log: Log;
  /** Where the installation is reached from outside, without a trailing slash. Null if the operator has not said. */
  readonly publicUrl: string | null;
  /** For a module with `linksDevices`. */
  readonly devices: DeviceStore;
}

export interface AddressForm {
  readonly patterns: readonly RegExp[];
  /** Ends the sentence "It must be …". */
  readonly description: string;
}

/** Gives `create` the types of the variables. A package exports the result as its default. */
export function defineChannel<Given extends Variables>(module: ChannelModule<Given>): ChannelModule {
  return module as ChannelModule;
}

/** A module's variables as one schema. */
export function variablesOf({ variables = {} }: ChannelModule): z.ZodObject {
  return variables instanceof z.ZodObject ? variables : z.object(variables);
}

/** The text in a language, or else in English. */
export function inLanguage(text: Translated, language: Language): string {
  return typeof text === "string" ? text : (text[language] ?? text.en);
}
