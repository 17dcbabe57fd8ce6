import { hash } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import { z } from "zod";
import type { SandboxFile, SandboxProvider, Writing } from "../channels/kit/sandbox/provider.ts";
import { parseJson } from "../util/text.ts";
import { OUTAGES_PATH, serveOutages } from "./outages.ts";
import { DEMO_PERSON, PEOPLE } from "./people.ts";
import { watchScreen } from "./phone-screen.ts";

const RECONNECT_MS = 1000;
/** Room for a file past the server's own limit, so that the demo can show that refusal. */
const WRITING_BYTES_MAX = 64 * 1024 * 1024;
const LOOPBACK_HOST = /^(localhost|127(\.\d+){3}|\[::1\])(:\d+)?$/i;
const ROUTE = /^\/sandbox\/phones\/([^/]+)(\/file)?$/;
/** A browser shows these without running anything. Every other file is served as a download. */
const SHOWN_TYPE = /^(image\/(png|jpeg|gif|webp)|(audio|video)\/[\w.-]+)$/;

const file = z
  .object({ name: z.string().min(1), contentType: z.string().min(1), base64: z.base64() })
  .transform(({ base64, ...rest }): SandboxFile => {
    const kind = SHOWN_TYPE.test(rest.contentType) && rest.contentType.split("/")[0];
    const shownAs = kind === "image" ? "image" : kind === "audio" ? "voice" : "document";
    return { ...rest, shownAs, bytes: Buffer.from(base64, "base64") };
  });

const writing = z
  .object({
    text: z.string().trim().default(""),
    quoting: z.string().optional(),
    buttonId: z.string().optional(),
    files: z.array(file).optional(),
  })
  .refine(({ text, files, buttonId, quoting }) => text || files?.length || (buttonId && quoting));

const editing = z.object({ editing: z.string(), text: z.string().trim().min(1) });

const action = z.union([z.object({ stop: z.literal(true) }), editing, writing]);

/** Everyone who signs in to the demo has a phone of their own. */
export function phoneAddress(provider: SandboxProvider, personId: string): string {
  return provider.addressOf(
    personId === DEMO_PERSON ? 1 : 2 + (hash("sha256", personId, "buffer").readUIntBE(0, 3) % 9e6),
  );
}

/**
 * The demo's phones. They take no token, so they answer only the portal's own page. `?person=ID` chooses the phone.
 *
 * - `GET /sandbox/people` lists the people whose phones the portal offers.
 * - `GET /sandbox/phones` is an event stream: each provider's chat at once, and again whenever it changes.
 * - `POST /sandbox/phones/{channel}` with `{ text?, quoting?, buttonId?, files? }` writes in that chat. With
 *   `{ stop: true }` it presses the stop button under a preview, and with `{ editing: ID, text }` it edits a message.
 * - `GET /sandbox/phones/{channel}/file?message=ID&index=N` is a message's file.
 */
export function servePhones(
  providers: readonly SandboxProvider[],
  stopped?: Promise<void>,
): (request: IncomingMessage, response: ServerResponse) => void {
  const outages = serveOutages(providers);
  return (request, response) => {
    const { pathname, searchParams } = new URL(request.url ?? "", "http://localhost");
    const personId = searchParams.get("person") ?? DEMO_PERSON;
    const [, channel, resource] = ROUTE.exec(pathname) ?? [];
    const provider = providers.find((each) => each.channel === channel);
    const { method } = request;

    if (!isFromOwnOrigin(request)) response.writeHead(403).end();
    else if (pathname.startsWith(OUTAGES_PATH)) outages(method, pathname, response);
    else if (method === "GET" && pathname === "/sandbox/people")
      response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(PEOPLE));
    else if (method === "GET" && pathname === "/sandbox/phones") streamScreens(providers, personId, response, stopped);
    else if (provider && method === "GET" && resource) sendFile(provider, searchParams, response);
    else if (provider && method === "POST" && !resource) {
      void write(provider, personId, request)
        .catch(() => 502)
        .then((status) => response.writeHead(status).end());
    } else response.writeHead(404).end();
  };
}

function isFromOwnOrigin({ headers }: IncomingMessage): boolean {
  const { host = "", origin = `http://${host}`, "sec-fetch-site": site = "same-origin" } = headers;
  // A foreign page can point its own name at loopback. It is then the same origin, and only the host gives it away.
  return LOOPBACK_HOST.test(host) && origin === `http://${host}` && site === "same-origin";
}

function streamScreens(
  providers: readonly SandboxProvider[],
  personId: string,
  response: ServerResponse,
  stopped?: Promise<void>,
): void {
  void stopped?.then(() => response.destroy());
  response.writeHead(200, { "content-type": "text/event-stream", "cache-control": "no-store" });
  response.write(`retry: ${RECONNECT_MS}\n\n`);
  const show = (screen: object): void => void response.write(`data: ${JSON.stringify(screen)}\n\n`);
  const stops = providers.map((provider) => watchScreen(provider, phoneAddress(provider, personId), show));
  response.on("close", () => {
    for (const stop of stops) stop();
  });
}

/** Resolves with the status to answer. */
async function write(provider: SandboxProvider, personId: string, request: IncomingMessage): Promise<number> {
  const bytes = request.headers["content-length"];
  if (bytes === undefined) return 411;
  if (Number(bytes) > WRITING_BYTES_MAX) return 413;
  const { data } = action.safeParse(parseJson(await buffer(request)));
  if (!data) return 400;
  const from = phoneAddress(provider, personId);
  const status = await act(provider, from, data);
  if (status === undefined) return 400;
  return status === null || status < 300 ? 204 : 502;
}

/** Undefined where this app cannot do that. */
function act(
  provider: SandboxProvider,
  from: string,
  data: z.output<typeof action>,
): Promise<number | null> | undefined {
  if ("stop" in data) return provider.stopPreview?.(from);
  if (!("editing" in data)) return writeWithQuote(provider, { from, ...data });
  const message = provider.chats.find(data.editing);
  const isOwn = message?.author === "person" && message.chat === from;
  return isOwn ? provider.edit?.({ from, id: message.id, text: data.text }) : undefined;
}

/** An app shows what a message quotes, which a stand-in for the provider has no need to keep. */
function writeWithQuote(provider: SandboxProvider, writing: Writing): Promise<number | null> {
  const { chats } = provider;
  const quoted = chats.find(writing.quoting ?? "")?.plain;
  const stop = chats.watch((activity) => {
    if (activity.kind !== "added" || activity.message.author !== "person" || activity.message.chat !== writing.from)
      return;
    stop();
    if (quoted) chats.record({ kind: "added", message: { ...activity.message, quoted } });
  });
  return provider.write(writing).finally(stop);
}

function sendFile({ chats }: SandboxProvider, query: URLSearchParams, response: ServerResponse): void {
  const file = chats.find(query.get("message") ?? "")?.files?.[Number(query.get("index"))];
  if (!file) return void response.writeHead(404).end();
  const type = file.contentType.split(";", 1)[0] ?? "";
  response.writeHead(200, {
    "content-type": SHOWN_TYPE.test(type) ? type : "application/octet-stream",
    "content-length": file.bytes.length,
    "x-content-type-options": "nosniff",
  });
  response.end(file.bytes);
}
