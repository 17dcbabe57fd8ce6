import type { ReactNode } from "react";
import { EVENT_TYPES, KEPT_DAYS, LONG_KEPT_DAYS } from "../../../vocabulary/events.ts";
import { AssistantFilter, momentOf, PersonFilter, SelectFilter, TimeFilter } from "../filters.tsx";
import { Pager, Rows } from "../parts.tsx";
import type { Params } from "../route.ts";
import { useRead } from "../use-read.ts";
import { useOperatorWords } from "../words/words.ts";
import { cutAt, DownloadRecord } from "./download.tsx";
import { Entry } from "./entry.tsx";
import { RECORD } from "./operations.ts";

/** The record is the part of the event log that is kept for long. */
const RECORDED = EVENT_TYPES.filter((type) => KEPT_DAYS[type] === LONG_KEPT_DAYS);

export function RecordView({ params }: { params: Params }): ReactNode {
  const { record: words, lists } = useOperatorWords();
  const types = params.kind ? RECORDED.filter((type) => type.startsWith(`${params.kind}.`)) : RECORDED;
  const filter = { types, ownerId: params.person, assistantId: params.assistant };
  const since = momentOf(params.since);
  const { data, failure } = useRead(RECORD, { filter, after: params.after });
  const page = data && cutAt(data.events, since);
  return (
    <>
      <div className="filters">
        <SelectFilter param="kind" label={words.kind} options={Object.entries(words.kinds)} />
        <AssistantFilter />
        <TimeFilter param="since" label={lists.since} />
      </div>
      <PersonFilter />
      <DownloadRecord filter={filter} since={since} />
      <div className="card">
        <Rows read={{ data: page, failure }} items={({ nodes }) => nodes} none={words.none}>
          {(event) => <Entry key={event.id} event={event} />}
        </Rows>
        <Pager page={page?.pageInfo} />
      </div>
    </>
  );
}
