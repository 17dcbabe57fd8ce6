import { type Listening, listen } from "../../../src/cli/listen.ts";
import { ReplyWriter } from "../../../src/engine/threads/reply-writer.ts";
import { createThreadcast } from "../../../src/server/threadcast.ts";
import { log, SECRET } from "../core.ts";
import { ACCESS } from "../workload.ts";
import type { Prepare } from "./contender.ts";

export const prepare: Prepare = async ({ databaseUrl, concurrency }, { modules }) => {
  let replica: Listening;
  let replies: ReplyWriter;
  return {
    async start() {
      const threadcast = await createThreadcast(
        { databaseUrl, log, secret: SECRET },
        { modules, sendConcurrency: concurrency, isTracing: false },
      );
      replica = await listen(threadcast, "127.0.0.1", 0);
      replies = new ReplyWriter(threadcast.core);
      return replica.url;
    },
    post: (threadId, text) => replies.postReply(ACCESS, { threadId, text, attachments: [], urgent: false }),
    stop: () => replica.stop(),
  };
};
