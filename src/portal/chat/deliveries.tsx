import {
  Check,
  CheckCheck,
  CircleAlert,
  CircleHelp,
  CircleSlash,
  Clock,
  LoaderCircle,
  type LucideIcon,
  RotateCw,
} from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { useAction } from "../api/use-action.ts";
import type { DeliveryFragment } from "../generated/graphql.ts";
import { useChannelNames } from "../shell/person.ts";
import { useSentence } from "../shell/time-zone.ts";
import { ChannelName } from "../ui/channel.tsx";
import { useWords } from "../words/words.tsx";
import { RETRY_DELIVERY } from "./operations.ts";

/** Most replies go at once, and their sentence would only flash. */
const WAIT_EXPLAINED_AFTER_MS = 3000;

const LOOKS: Record<DeliveryFragment["state"], { icon: LucideIcon; tone: string; explained: boolean }> = {
  PENDING: { icon: LoaderCircle, tone: "muted", explained: false },
  SENT: { icon: Check, tone: "success", explained: false },
  DELIVERED: { icon: CheckCheck, tone: "success", explained: false },
  READ: { icon: CheckCheck, tone: "accent", explained: false },
  HELD: { icon: Clock, tone: "warning", explained: true },
  UNCONFIRMED: { icon: CircleHelp, tone: "warning", explained: true },
  SKIPPED: { icon: CircleSlash, tone: "muted", explained: true },
  FAILED: { icon: CircleAlert, tone: "danger", explained: true },
};

/** What became of a reply on each channel. A delivery gives way to its repeat, and a correction to any later change. */
export function Deliveries({ deliveries }: { deliveries: readonly DeliveryFragment[] }): ReactNode {
  const words = useWords().deliveries;
  const latest = deliveries.filter(({ id, kind, channelId }, index) => {
    const later = deliveries.slice(index + 1).filter((other) => other.channelId === channelId);
    return !later.some((other) => other.replaces === id || (kind === "CORRECTION" && other.kind !== "REPLY"));
  });
  if (latest.length === 0) return null;
  return (
    <ul className="deliveries" aria-label={words.title}>
      {latest.map((delivery) => (
        <Delivery key={delivery.id} delivery={delivery} />
      ))}
    </ul>
  );
}

function useHasLasted(isTrue: boolean, forMs: number): boolean {
  const [hasLasted, setHasLasted] = useState(false);
  useEffect(() => {
    setHasLasted(false);
    const timer = isTrue ? setTimeout(() => setHasLasted(true), forMs) : undefined;
    return () => clearTimeout(timer);
  }, [isTrue, forMs]);
  return isTrue && hasLasted;
}

function Delivery({ delivery }: { delivery: DeliveryFragment }): ReactNode {
  const words = useWords().deliveries;
  const channel = useChannelNames()(delivery.channelId);
  const [retry, busy] = useAction(RETRY_DELIVERY);
  // The server counts such a delivery as skipped, but "Not sent" would tell the person that nothing came.
  const isInDigest = delivery.state === "SKIPPED" && delivery.reason === "IN_DIGEST";
  const { icon: Icon, tone, explained } = LOOKS[isInDigest ? "SENT" : delivery.state];
  const sentence = useSentence(delivery);
  const hasWaited = useHasLasted(delivery.state === "PENDING", WAIT_EXPLAINED_AFTER_MS);
  const hasSentence = explained || hasWaited || delivery.reason === "FALLBACK" || delivery.unsentFiles > 0;
  return (
    <li className={hasSentence ? "delivery explained" : "delivery"}>
      <ChannelName channel={channel} />
      {delivery.kind !== "REPLY" && <span className="muted">{words.kinds[delivery.kind]}</span>}
      <span className={`delivery-state ${tone}`}>
        <Icon className={delivery.state === "PENDING" ? "spin" : undefined} />{" "}
        {isInDigest ? words.inDigest : words.states[delivery.state]}
      </span>
      {delivery.unsentFiles > 0 && <span className="warning">{words.withoutFiles(delivery.unsentFiles)}</span>}
      {delivery.retryable && (
        <button type="button" className="link" disabled={busy} onClick={() => retry({ id: delivery.id })}>
          <RotateCw /> {words.retry}
        </button>
      )}
      {hasSentence && <p>{sentence}</p>}
    </li>
  );
}
