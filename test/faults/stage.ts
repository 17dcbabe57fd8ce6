import type { Teardown } from "../../src/util/teardown.ts";
import { Audit } from "./audit.ts";
import { Balancer, Client } from "./client.ts";
import { History } from "./history.ts";
import { Postgres } from "./postgres.ts";
import { Providers } from "./providers.ts";
import type { Random } from "./random.ts";
import { Replica } from "./replica.ts";

export const CONFIGURE = "mutation ($input: ConfigureChannelInput!) { configureChannel(input: $input) { __typename } }";

const REPLICAS = 3;
export const NAMED_ASSISTANTS = ["billing", "support"];

export type Stage = Awaited<ReturnType<typeof setStage>>;

/** Starts the database, the providers and the replicas. */
export async function setStage(random: Random, teardown: Teardown) {
  const history = new History();
  const postgres = teardown.own(new Postgres());
  await postgres.start();
  const replicas = Array.from({ length: REPLICAS }, () => new Replica(postgres, history));
  const balancer = new Balancer(replicas, random.fork("balancer"));
  const providers = teardown.own(await Providers.start(history, balancer, random.fork("receipts")));
  await Promise.all(replicas.map((replica) => teardown.own(replica).open(providers.env)));
  const [assistant, observer, admin] = ["assistant", "observer", "admin"].map(
    (scope) => new Client(balancer, scope, scope),
  );
  const named = new Map(NAMED_ASSISTANTS.map((id) => [id, new Client(balancer, `assistant:${id}`, `assistant:${id}`)]));
  const assistantOf = (id: string | undefined) => named.get(id) ?? assistant;
  await providers.connectGateway(admin);
  // A sandbox has no pace of its own. With one, chats change hands in the middle of replies.
  await admin.request(CONFIGURE, { input: { channel: "telegram", sendsPerSecond: 60 } });
  const audit = teardown.own(new Audit(history, random.fork("audit")));
  await audit.open(admin);
  return { history, postgres, replicas, balancer, providers, assistant, assistantOf, observer, admin, audit };
}
