import type { Duplex } from "node:stream";
import { type Dispatcher, WebSocket } from "undici";
import { providerAgent } from "./provider-agent.ts";

/**
 * Opens a WebSocket through the providers' agent, so that `HTTPS_PROXY` applies. It is cut, without a closing handshake
 * that a dead peer would never finish, when the signal aborts or nothing has come for `silenceMaxMs`.
 */
export function openSocket(url: string, signal: AbortSignal, silenceMaxMs: number): WebSocket {
  let connection: Duplex | undefined;
  let bytesRead = 0;
  const dispatcher = providerAgent().compose(
    (dispatch) => (options, handler) =>
      dispatch(
        options,
        observingUpgrade(handler, (upgraded) => {
          connection = upgraded;
        }),
      ),
  );
  const socket = new WebSocket(url, { dispatcher });
  const cut = (): void => (connection ? void connection.destroy() : socket.close());
  const watchdog = setInterval(() => {
    const total = connection && "bytesRead" in connection ? Number(connection.bytesRead) : 0;
    if (total === bytesRead) cut();
    bytesRead = total;
  }, silenceMaxMs);
  signal.addEventListener("abort", cut);
  socket.addEventListener("close", () => {
    clearInterval(watchdog);
    signal.removeEventListener("abort", cut);
  });
  return socket;
}

/** The WebSocket API hides its connection, so the connection is picked up on its way there. */
function observingUpgrade(
  handler: Dispatcher.DispatchHandler,
  observe: (connection: Duplex) => void,
): Dispatcher.DispatchHandler {
  return {
    onRequestStart: (...args) => handler.onRequestStart?.(...args),
    onRequestUpgrade(controller, status, headers, connection) {
      observe(connection);
      handler.onRequestUpgrade?.(controller, status, headers, connection);
    },
    onResponseStart: (...args) => handler.onResponseStart?.(...args),
    onResponseData: (...args) => handler.onResponseData?.(...args),
    onResponseEnd: (...args) => handler.onResponseEnd?.(...args),
    onResponseError: (...args) => handler.onResponseError?.(...args),
  };
}
