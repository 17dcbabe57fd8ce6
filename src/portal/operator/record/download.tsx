import { Download, LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";
import { useClient } from "urql";
import { LIMITS } from "../../../vocabulary/limits.ts";
import { OVER_HTTP } from "../../api/connection.tsx";
import { saveFile } from "../../ui/save-file.ts";
import { useToast } from "../../ui/toast.tsx";
import { useSubmit } from "../../ui/use-submit.ts";
import type { EventFilter, RecordQuery } from "../generated/graphql.ts";
import { useOperatorWords } from "../words/words.ts";
import { COLUMNS, cellsOf } from "./columns.ts";
import { BYTE_ORDER_MARK, csvLine } from "./csv.ts";
import { RECORD } from "./operations.ts";

/** The part of a page that is not older than `since`. The list is newest first, so it ends where that part does. */
export function cutAt({ nodes, pageInfo }: RecordQuery["events"], since: string | null): RecordQuery["events"] {
  const kept = nodes.filter(({ at }) => since === null || at >= since);
  return { nodes: kept, pageInfo: { ...pageInfo, hasNextPage: pageInfo.hasNextPage && kept.at(-1) === nodes.at(-1) } };
}

/** Saves all that matches, or nothing: a record that broke off would look whole. */
export function DownloadRecord({ filter, since }: { filter: EventFilter; since: string | null }): ReactNode {
  const words = useOperatorWords().record;
  const client = useClient();
  const toast = useToast();
  const [submit, busy] = useSubmit(async () => {
    const lines = [BYTE_ORDER_MARK, csvLine(COLUMNS)];
    let after: string | null | undefined;
    do {
      const { data, error } = await client.query(RECORD, { filter, first: LIMITS.pageMax, after }, OVER_HTTP);
      if (error || !data) return toast(words.downloadFailed);
      const { nodes, pageInfo } = cutAt(data.events, since);
      lines.push(...nodes.map((event) => csvLine(cellsOf(event))));
      after = pageInfo.hasNextPage ? pageInfo.endCursor : null;
    } while (after);
    saveFile(new Blob(lines, { type: "text/csv;charset=utf-8" }), "threadcast-record.csv");
  });
  return (
    <form className="toolbar" onSubmit={submit}>
      <p className="muted">{words.intro}</p>
      <button type="submit" className="button" aria-busy={busy}>
        {busy ? <LoaderCircle className="spin" /> : <Download />} {words.download}
      </button>
    </form>
  );
}
