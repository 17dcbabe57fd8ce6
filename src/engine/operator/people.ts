import { sql } from "kysely";
import type { Db } from "../../db/database.ts";
import { spellingsOf } from "../people/addresses.ts";

/** A person as an operator may see them: with no address. */
export interface PersonSummary {
  readonly id: string;
  readonly linkedChannels: string[];
}

export interface PeopleSearch {
  readonly id?: string | null;
  readonly channel?: string | null;
  readonly address?: string | null;
  readonly after?: string | null;
}

/** In the order of their ids. An address must be given whole, so the search cannot be used to read addresses. */
export function findPeople(db: Db, search: PeopleSearch, limit: number): Promise<PersonSummary[]> {
  const { id, channel, address, after } = search;
  const linkedChannels = sql<string[]>`array(
    select channel_id from person_channel where owner_id = person.id and address is not null order by channel_id)`;
  let query = db.selectFrom("person").select(["id", linkedChannels.as("linkedChannels")]);
  if (channel || address) {
    let links = db.selectFrom("personChannel").select("ownerId").where("address", "is not", null);
    if (channel) links = links.where("channelId", "=", channel);
    if (address) {
      const spellings = spellingsOf(address);
      // WhatsApp links a user id, and keeps the phone number in the route.
      links = links.where(sql<boolean>`(lower(address) = any(${spellings}) or route ->> 'phone' = any(${spellings}))`);
    }
    query = query.where("id", "in", links);
  }
  if (id) query = query.where("id", "=", id);
  if (after) query = query.where("id", ">", after);
  return query.orderBy("id").limit(limit).execute();
}
