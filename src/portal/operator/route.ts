import { OPERATOR, useHash } from "../shell/route.ts";

export const VIEWS = ["overview", "deliveries", "people", "record", "settings"] as const;
export type View = (typeof VIEWS)[number];

/** A view's filters and page. They are in the address, so that Back works and a colleague can be sent a link. */
export type Params = Readonly<Record<string, string | null | undefined>>;

export function hrefOf(view: View, params: Params = {}): string {
  const given = Object.entries(params).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return `${OPERATOR}/${view}${given.length > 0 ? `?${new URLSearchParams(given)}` : ""}`;
}

export function useView(): { view: View; params: Params } {
  const [, name, query] = /^#\/\w+\/(\w+)\??(.*)$/.exec(useHash()) ?? [];
  return {
    view: VIEWS.find((view) => view === name) ?? "overview",
    params: Object.fromEntries(new URLSearchParams(query)),
  };
}
