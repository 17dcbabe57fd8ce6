import { CloseCode } from "graphql-ws/client";

/** A JWT, or a function that is asked for a new one whenever the last has ended. */
export type Token = string | (() => string | Promise<string>);

export async function askFor(token: Token): Promise<string> {
  return (typeof token === "string" ? token : await token()).trim();
}

/** Whether a socket was closed because of its token. */
export function isRefusal(closeEvent: unknown): boolean {
  return (closeEvent as { code?: unknown } | undefined)?.code === CloseCode.Forbidden;
}
