import { SECOND_MS } from "../../kit/index.ts";
import {
  type Fault,
  type Loopback,
  plainHtml,
  type SandboxProvider,
  serveOnLoopback,
} from "../../kit/sandbox/index.ts";
import { App, ASSISTANT } from "./app.ts";
import { ClientApi, type Hooks } from "./client-api.ts";
import { Homeserver, MatrixError, type RateLimit, relationOf, SERVER_NAME } from "./homeserver.ts";

const TOKEN = "syt_sandbox_matrix_token";
/** As an operator sets it who has lifted the limit for the assistant. */
const NO_LIMIT: RateLimit = { perSecond: 1000, burst: 1000 };

interface MatrixSandbox extends SandboxProvider, Pick<Loopback, "url" | "onRequest" | "intercept"> {
  readonly homeserver: Homeserver;
}

/** Stands in for a homeserver, and for the apps of its people. */
export async function startMatrixSandbox(limit?: RateLimit): Promise<MatrixSandbox> {
  const homeserver = new Homeserver(limit);
  const app = new App(homeserver);
  let decide: Parameters<SandboxProvider["script"]>[0] = () => null;

  const hooks: Hooks = {
    prepare: (roomId) => app.restore(roomId),
    onTyping: (roomId) => app.chats.record({ kind: "typing", chat: app.chatOf(roomId) }),
    async admit(event) {
      const isPost = event.type === "m.room.message" && relationOf(event).rel_type !== "m.replace";
      const attempt = {
        to: app.chatOf(event.room_id),
        text: String(event.content.formatted_body ?? event.content.body),
      };
      const fault = isPost && event.sender === ASSISTANT ? await decide(attempt) : null;
      if (fault && fault.kind !== "noAnswer") throw errorOf(fault, event.room_id);
      return { arrives: fault?.arrives ?? true, cut: fault !== null };
    },
  };
  const api = new ClientApi(homeserver, hooks);
  api.users.set(TOKEN, ASSISTANT);

  const server = await serveOnLoopback((request) => api.answer(request));
  const { perSecond, burst } = limit ?? NO_LIMIT;
  return {
    ...server,
    homeserver,
    channel: "matrix",
    env: {
      MATRIX_HOMESERVER_URL: server.url,
      MATRIX_ACCESS_TOKEN: TOKEN,
      MATRIX_RATE_PER_SECOND: String(perSecond),
      MATRIX_RATE_BURST: String(burst),
    },
    chats: app.chats,
    htmlOf: (message) => (message.text === message.plain ? plainHtml(message) : message.text),
    addressOf: (person) => `@person${person}:${SERVER_NAME}`,
    pointAt() {},
    script(next) {
      decide = next;
    },
    async write(writing) {
      app.write(writing);
      return null;
    },
    async edit(editing) {
      app.edit(editing);
      return null;
    },
  };
}

function errorOf(fault: Exclude<Fault, { kind: "noAnswer" }>, roomId: string): MatrixError {
  switch (fault.kind) {
    case "busy":
      return new MatrixError(429, "M_LIMIT_EXCEEDED", "Too Many Requests", {
        retry_after_ms: fault.seconds * SECOND_MS,
      });
    case "down":
      return new MatrixError(503, "M_UNKNOWN", "Service unavailable");
    case "credentialsRefused":
      return new MatrixError(401, "M_UNKNOWN_TOKEN", "Invalid access token passed.");
    case "addressRefused":
      return new MatrixError(403, "M_FORBIDDEN", `User ${ASSISTANT} not in room ${roomId}`);
    case "messageRefused":
      return new MatrixError(400, "M_BAD_JSON", "Bad JSON value: float");
  }
}
