import { type RefObject, useEffect, useState } from "react";
import { useRoute } from "../shell/route.ts";

export function findReply(log: RefObject<HTMLElement | null>, id: string): Element | null {
  return log.current?.querySelector(`[data-reply="${CSS.escape(id)}"]`) ?? null;
}

/**
 * Scrolls once to the reply that the address names, as a notification's does, and loads earlier pages to find it.
 * The returned function does the same for any reply.
 */
export function useLinkedReply(
  log: RefObject<HTMLElement | null>,
  { isDrawn, showEarlier }: { isDrawn: boolean; showEarlier: (() => void) | null },
): (id: string) => void {
  const route = useRoute();
  const linked = route.page === "thread" ? route.replyId : undefined;
  const [wanted, setWanted] = useState<string>();
  const [asked, setAsked] = useState<Element | null>();
  useEffect(() => setWanted(linked), [linked]);
  useEffect(() => {
    if (!wanted || !isDrawn) return;
    const reply = findReply(log, wanted);
    const first = log.current?.querySelector("article");
    if (reply) {
      reply.scrollIntoView({ block: "start" });
      setWanted(undefined);
    } else if (first !== asked) {
      setAsked(first);
      showEarlier?.();
    }
  });
  return setWanted;
}
