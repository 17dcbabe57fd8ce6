import type { SandboxProvider } from "../channels/kit/sandbox/provider.ts";
import type { Client } from "../client/index.ts";
import { graphql } from "./generated/gql.ts";
import { COLLEAGUES, DEMO_PERSON, type DemoPerson } from "./people.ts";
import { phoneAddress } from "./phones.ts";

// What the demo starts with. It is all made through the public API, and kept for the next start.

const BUILD_KEY = "build";

export const TICKETS = {
  id: "tickets",
  gatewayId: "sandbox-gateway",
  connection: {
    id: "desk",
    provider: "tickets",
    behaviour: { answer: "TOOL", replyTool: "reply_ticket", session: "KEEP" },
  },
} as const;

/** Two phones get linked: these where they are installed, and otherwise the first that are. */
const FAVOURITE_PHONES = ["whatsapp", "telegram"];

const HOST_CHANNEL = graphql(`
  mutation HostChannel($channel: PutHostedChannelInput!, $gateway: PutGatewayInput!) {
    putHostedChannel(input: $channel) { channel { id } }
    putGateway(input: $gateway) { gateway { id } }
  }
`);
const PEOPLE = graphql(`
  query DemoPeople { people(first: 100) { nodes { id } } }
`);
const SETTINGS = graphql(`
  subscription DemoSettings { settings { channels { channel { id } decision { reason } health { state } } } }
`);

/** A hosted channel in tool mode, served by the sandbox gateway at `url`. */
export async function hostTickets(admin: Client, url: string): Promise<void> {
  const { id, gatewayId } = TICKETS;
  await admin.request(HOST_CHANNEL, {
    channel: { id, label: "Tickets", symbol: "🎫" },
    gateway: { id: gatewayId, url, channels: [id] },
  });
}

/** Runs on the first start only, so that what the person later unlinks or deletes stays that way. */
export async function setScene(
  person: Client,
  assistant: Client,
  providers: readonly SandboxProvider[],
): Promise<void> {
  const apps = providers.filter(({ channel }) => channel !== TICKETS.id);
  const phones = [...new Set([...apps.filter(({ channel }) => FAVOURITE_PHONES.includes(channel)), ...apps])].slice(
    0,
    2,
  );
  for (const phone of phones) await linkPhone(person, phone, phoneAddress(phone, DEMO_PERSON));
  const [first, second = first] = phones.map(({ channel }) => channel);
  const startThread = async (key: string, title: string, topics: string[]): Promise<string> =>
    (await assistant.createThread({ ownerId: DEMO_PERSON, key, title, topics })).id;

  await assistant.postReply({
    threadId: await startThread("reading", "Reading list", ["context:home/books"]),
    text: "This thread pushes nowhere yet. Turn a channel on in its push panel, then write something here.",
  });

  const release = await startThread("release", "Release 2.4", ["context:work/releases"]);
  await assistant.postReply({
    threadId: release,
    text: "Write “deploy” here, and I will ask for your approval on your phones. The question outlasts a restart of the demo.",
  });
  for (const { channel } of phones) await person.setThreadPush({ threadId: release, channel, on: true });

  const trip = await startThread("trip", "Trip to Lisbon", ["context:home/travel"]);
  if (first) await person.setThreadPush({ threadId: trip, channel: first, on: true });
  await assistant.postReply({
    threadId: trip,
    text: "Your flight now leaves at **14:05** from gate 12.\n\n- Check-in is open\n- The hotel knows that you arrive later",
  });

  await startThread(BUILD_KEY, "Nightly build", ["tag:urgent", "agent:ci"]);
  if (second) for (const topic of ["tag:urgent", "agent:coder"]) await person.createRule({ topic, channel: second });
}

/** Links the phone of each colleague who is not known yet. */
export async function addColleagues(
  admin: Client,
  signIn: (person: DemoPerson) => Client,
  providers: readonly SandboxProvider[],
): Promise<void> {
  const known = (await admin.request(PEOPLE, {})).people.nodes.map(({ id }) => id);
  for (const colleague of COLLEAGUES.filter(({ id }) => !known.includes(id))) {
    const phone = providers.find(({ channel }) => channel === colleague.channel) ?? providers[0];
    if (!phone) return;
    const person = signIn(colleague);
    await linkPhone(person, phone, phoneAddress(phone, colleague.id));
    await person.createRule({ topic: "*", channel: phone.channel });
  }
}

/** Every start shows a push, unless the person has deleted or archived its thread. */
export async function reportBuild(assistant: Client): Promise<void> {
  const thread = await assistant.threadByKey({ ownerId: DEMO_PERSON, key: BUILD_KEY });
  if (!thread || thread.archived) return;
  await assistant.postReply({
    threadId: thread.id,
    text: "The nightly build **failed** in `test/checkout`. Answer this message, and your answer continues this thread.",
  });
}

/** By the real LINK flow, or by registering a device. */
export async function linkPhone(person: Client, phone: SandboxProvider, address: string): Promise<void> {
  if (phone.subscribe) return void (await person.registerDevice(phone.subscribe(address)));
  const { message } = await person.connectChannel({ channel: phone.channel });
  await phone.write({ from: address, text: message });
  for await (const { settings } of person.subscribe(SETTINGS, {})) {
    const setting = settings.channels.find(({ channel }) => channel.id === phone.channel);
    if (setting?.health.state === "LINKED" || setting?.decision.reason === "CHANNEL_DISABLED") return;
  }
}
