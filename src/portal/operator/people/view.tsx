import { Search } from "lucide-react";
import { type ReactNode, type SubmitEvent, useState } from "react";
import { LIMITS } from "../../api/limits.ts";
import { Field } from "../../ui/field.tsx";
import type { PeopleQuery } from "../generated/graphql.ts";
import { useInstallation } from "../installation.ts";
import { Pager, PersonLink, Rows } from "../parts.tsx";
import type { Params } from "../route.ts";
import { useRead, useReadAt } from "../use-read.ts";
import { useOperatorWords } from "../words/words.ts";
import { FIND, PEOPLE } from "./operations.ts";
import { Links, Person } from "./person.tsx";

export function PeopleView({ params }: { params: Params }): ReactNode {
  return params.id ? <Person key={params.id} id={params.id} params={params} /> : <Finder after={params.after} />;
}

/** What is searched for may be an address, so it stays out of the page's own address and the browser's history. */
function Finder({ after }: { after: Params[string] }): ReactNode {
  const words = useOperatorWords().people;
  const { isAdmin } = useInstallation();
  const [typed, setTyped] = useState("");
  const [search, setSearch] = useState({ text: "", revision: 0 });
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    setSearch({ text: typed.trim(), revision: search.revision + 1 });
  };
  return (
    <>
      <form className="finder" onSubmit={submit}>
        <Field label={isAdmin ? words.idOrAddress : words.id} hint={isAdmin ? words.addressHint : words.idHint}>
          {(control) => (
            <input
              {...control}
              type="search"
              autoComplete="off"
              maxLength={LIMITS.nameCharacters}
              value={typed}
              onChange={({ target }) => setTyped(target.value)}
            />
          )}
        </Field>
        <button type="submit" className="button primary">
          <Search /> {words.find}
        </button>
      </form>
      <div className="card">{search.text ? <Found {...search} /> : <Everyone after={after} />}</div>
    </>
  );
}

/** A search by address reads every link, so it is made once and does not keep up. */
function Found({ text, revision }: { text: string; revision: number }): ReactNode {
  const words = useOperatorWords().people;
  const read = useReadAt(FIND, { id: text, address: text, byAddress: useInstallation().isAdmin }, String(revision));
  return (
    <Rows
      read={read}
      items={({ byId, byAddress }) => [...byId.nodes, ...(byAddress?.nodes.filter(({ id }) => id !== text) ?? [])]}
      none={words.notFound}
    >
      {personRow}
    </Rows>
  );
}

function Everyone({ after }: { after: Params[string] }): ReactNode {
  const words = useOperatorWords().people;
  const read = useRead(PEOPLE, { after });
  return (
    <>
      <Rows read={read} items={(data) => data.people.nodes} none={words.none}>
        {personRow}
      </Rows>
      <Pager page={read.data?.people.pageInfo} />
    </>
  );
}

function personRow({ id, linkedChannels }: PeopleQuery["people"]["nodes"][number]): ReactNode {
  return (
    <li key={id} className="entry">
      <div className="entry-text">
        <p>
          <PersonLink id={id} />
        </p>
      </div>
      <Links channels={linkedChannels} />
    </li>
  );
}
