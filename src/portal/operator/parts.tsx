import { type ComponentProps, type ReactNode, useState } from "react";
import { Confirm } from "../ui/dialogs.tsx";
import { Pending } from "../ui/states.tsx";
import { useLanguage } from "../words/words.tsx";
import { useInstallation } from "./installation.ts";
import { hrefOf, useView } from "./route.ts";
import type { Read } from "./use-read.ts";
import { useOperatorWords } from "./words/words.ts";

// The small pieces that the views share.

export type Tone = "success" | "warning" | "danger" | "muted";

export function Status({ tone, children }: { tone: Tone; children: ReactNode }): ReactNode {
  return <span className={`status ${tone}`}>{children}</span>;
}

export function Action({ onClick, children }: { onClick(): void; children: ReactNode }): ReactNode {
  return (
    <button type="button" className="button" onClick={onClick}>
      {children}
    </button>
  );
}

export function PersonLink({ id }: { id: string }): ReactNode {
  return (
    <a className="link" href={hrefOf("people", { id })}>
      <bdi>{id}</bdi>
    </a>
  );
}

export function Count({ of }: { of: number }): ReactNode {
  return of.toLocaleString(useLanguage());
}

const UNITS = [
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
] as const;

/** How long ago, by the server's clock. */
export function Age({ since }: { since: string }): ReactNode {
  const seconds = Math.max(Date.parse(useInstallation().overview.at) - Date.parse(since), 0) / 1000;
  return <Duration seconds={seconds} />;
}

export function Duration({ seconds }: { seconds: number }): ReactNode {
  const [unit, length] = UNITS.find(([, length]) => seconds >= 2 * length) ?? ["second", 1];
  return Math.floor(seconds / length).toLocaleString(useLanguage(), { style: "unit", unit });
}

export type Fact = readonly [name: string, value: ReactNode];

/** Names and their values. One without a value is left out. */
export function Facts({ of }: { of: readonly Fact[] }): ReactNode {
  return (
    <dl className="facts">
      {of.map(
        ([name, value]) =>
          (value || value === 0) && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

interface RowsProps<Data, Item> {
  readonly read: Read<Data>;
  readonly items: (data: Data) => readonly Item[];
  readonly none: string;
  readonly children: (item: Item) => ReactNode;
}

export function Rows<Data, Item>({ read: { data, failure }, items, none, children }: RowsProps<Data, Item>): ReactNode {
  if (!data || failure) return <Pending failure={failure} />;
  const listed = items(data);
  return listed.length > 0 ? <ul className="rows">{listed.map(children)}</ul> : <p className="card-empty">{none}</p>;
}

interface PagerProps {
  /** The parameter of the address that holds this list's cursor. */
  readonly param?: string;
  readonly page: { readonly hasNextPage: boolean; readonly endCursor?: string | null } | undefined;
}

export function Pager({ param = "after", page }: PagerProps): ReactNode {
  const words = useOperatorWords().lists;
  const { view, params } = useView();
  if (!params[param] && !page?.hasNextPage) return null;
  return (
    <div className="pager">
      {params[param] && (
        <a className="button" href={hrefOf(view, { ...params, [param]: null })}>
          {words.first}
        </a>
      )}
      {page?.hasNextPage && (
        <a className="button" href={hrefOf(view, { ...params, [param]: page.endCursor })}>
          {words.next}
        </a>
      )}
    </div>
  );
}

/** Enough of an id to tell a person's threads apart. Ids begin with a time, so their ends differ most. */
export function ThreadId({ id }: { id: string }): ReactNode {
  return (
    <span title={id}>
      {useOperatorWords().lists.thread} <code>…{id.slice(-6)}</code>
    </span>
  );
}

type ConfirmedProps = Omit<ComponentProps<typeof Confirm>, "onClose">;

/** A button that asks before it acts. */
export function ConfirmedAction(confirm: ConfirmedProps): ReactNode {
  const [isAsking, setAsking] = useState(false);
  return (
    <>
      <Action onClick={() => setAsking(true)}>{confirm.action}</Action>
      {isAsking && <Confirm {...confirm} onClose={() => setAsking(false)} />}
    </>
  );
}
