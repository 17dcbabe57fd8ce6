import { discord } from "../../../src/channels/discord/index.ts";
import { startDiscordSandbox } from "../../../src/channels/discord/sandbox/index.ts";
import { describeChannelContract } from "../contract.ts";
import { PAYLOADS } from "./payloads.ts";

describeChannelContract(discord, startDiscordSandbox, { pollsForgeries: false, payloads: PAYLOADS });
