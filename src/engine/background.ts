import type { Sweeper } from "../db/sweeper.ts";
import type { Teardown } from "../util/teardown.ts";
import type { Core } from "./core.ts";
import type { SendObserver } from "./delivery/sender/context.ts";
import { Sender } from "./delivery/sender/sender.ts";
import { blobDeletionQueue, keepExpiringUploads } from "./files/cleanup.ts";
import type { Files } from "./files/files.ts";
import { fileOpener } from "./files/outbound-files.ts";
import { downloadQueue } from "./inbox/downloads.ts";
import { Inbox } from "./inbox/inbox.ts";
import { pollerQueue } from "./inbox/pollers.ts";
import { keepReportingUnattended } from "./inbox/unattended.ts";
import { keepPruning } from "./operator/retention.ts";
import { webhookQueue } from "./operator/webhooks/queue.ts";
import { Erasures } from "./people/erase.ts";
import { approvalQueue, approverQueue } from "./questions/approval-work.ts";
import { keepExpiring } from "./questions/expiry.ts";
import { keepReminding } from "./questions/reminders.ts";
import { keepAnnouncingDeferred } from "./turns/deferred.ts";
import { Claims } from "./work/claims.ts";

interface BackgroundOptions {
  readonly sweeper: Sweeper;
  readonly teardown: Teardown;
  readonly files: Files;
  readonly sendConcurrency: number;
  readonly observeSend: SendObserver;
}

export interface Background {
  /** The caller starts and stops them. */
  readonly claims: Claims;
  readonly inbox: Inbox;
  readonly erasures: Erasures;
}

/** The work that replicas share. A new kind is a `Queue` in its subject's folder, and one line here. */
export async function setUpBackground(core: Core, options: BackgroundOptions): Promise<Background> {
  const { sweeper, teardown, files, sendConcurrency, observeSend } = options;
  const claims = new Claims(core, sweeper);
  const inbox = new Inbox(core, claims);
  const erasures = new Erasures(core, claims);
  claims.add(new Sender(core, sendConcurrency, observeSend, fileOpener(core, files)));
  claims.add(inbox.queue);
  claims.add(await pollerQueue(core, inbox));
  claims.add(downloadQueue(core, files));
  claims.add(blobDeletionQueue(files.blobs));
  claims.add(erasures);
  claims.add(webhookQueue(core));
  claims.add(approvalQueue(core));
  claims.add(approverQueue(core));

  // Each step of these is one transaction that skips locked rows, so its own locks are all the claim that it needs.
  teardown.own(keepExpiring(core, sweeper));
  teardown.own(keepReminding(core, sweeper));
  teardown.own(keepReportingUnattended(core, sweeper));
  teardown.own(keepAnnouncingDeferred(core, sweeper));
  teardown.own(keepExpiringUploads(core, sweeper));
  teardown.own(keepPruning(core));
  return { claims, inbox, erasures };
}
