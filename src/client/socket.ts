import { type Client, createClient } from "graphql-ws/client";
import NodeWebSocket from "ws"; // Bundlers follow this package's "browser" export to an empty stub.
import { endpoint } from "./endpoint.ts";
import { backOff } from "./timing.ts";
import { askFor, isRefusal, type Token } from "./token.ts";

const PING_EVERY_MS = 10_000;
const ANSWER_TIMEOUT_MS = 10_000;

/** "refused" means that the server did not take the token, or that the token has ended. */
export type SocketState = "connecting" | "connected" | "disconnected" | "refused";

export interface SocketOptions {
  /** The server's absolute address, with or without `/graphql`. */
  readonly url: string;
  /** A function is asked at each connection. */
  readonly token: Token;
  readonly onState?: (state: SocketState) => void;
  /** False leaves a lost connection to the caller, who may want to subscribe with other variables. */
  readonly reconnect?: boolean;
  /** A WebSocket class to use in place of the usual one. */
  readonly webSocketImpl?: unknown;
}

/** A graphql-ws client that connects on first use, notices a silent server, and reconnects for ever. */
export function openSocket({ url, token, onState, reconnect = true, webSocketImpl }: SocketOptions): Client {
  let pongDeadline: ReturnType<typeof setTimeout> | undefined;
  const socket = createClient({
    url: endpoint(url, "ws"),
    webSocketImpl: webSocketImpl ?? ("WebSocket" in globalThis ? undefined : ImpatientWebSocket),
    connectionParams: async () => ({ authorization: `Bearer ${await askFor(token)}` }),
    connectionAckWaitTimeout: ANSWER_TIMEOUT_MS,
    keepAlive: PING_EVERY_MS,
    retryAttempts: reconnect ? Number.POSITIVE_INFINITY : 0,
    retryWait: backOff,
    shouldRetry: () => true,
    on: {
      connecting: () => onState?.("connecting"),
      connected: () => onState?.("connected"),
      ping(received) {
        if (!received) pongDeadline = setTimeout(() => socket.terminate(), ANSWER_TIMEOUT_MS);
      },
      pong(received) {
        if (received) clearTimeout(pongDeadline);
      },
      closed(event) {
        clearTimeout(pongDeadline);
        onState?.(isRefusal(event) ? "refused" : "disconnected");
      },
    },
  });
  return socket;
}

/** Left alone, `ws` waits for ever on a server that accepts the connection and then says nothing. */
class ImpatientWebSocket extends NodeWebSocket {
  constructor(url: string, protocol: string) {
    super(url, protocol, { handshakeTimeout: ANSWER_TIMEOUT_MS });
  }
}
