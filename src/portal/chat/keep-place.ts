interface Anchor {
  readonly element: Element;
  /** From its top to the end of the messages. Scrolling does not change that. */
  readonly distancePx: number;
}

/**
 * A ref for the messages. It keeps what the person reads in its place while messages arrive and long texts are laid out.
 * Safari has no scroll anchoring, and Chromium's goes wrong in a reversed column whose parts are laid out late.
 */
export function keepPlace(messages: HTMLElement | null): (() => void) | undefined {
  const log = messages?.parentElement;
  if (!messages || !log) return undefined;
  let anchors: Anchor[] = [];
  const distanceOf = (element: Element): number =>
    messages.getBoundingClientRect().bottom - element.getBoundingClientRect().top;

  const hold = (): void => {
    const anchor = anchors.find(({ element }) => element.isConnected);
    const grownPx = anchor ? distanceOf(anchor.element) - anchor.distancePx : 0;
    // The log scrolls from its end, and there it follows what is new.
    if (log.scrollTop <= -1 && Math.abs(grownPx) >= 1) log.scrollTop -= grownPx;
    const elements = firstInView(messages.querySelectorAll(":scope > article"), log.getBoundingClientRect());
    anchors = elements.map((element) => ({ element, distancePx: distanceOf(element) }));
  };

  const sizes = new ResizeObserver(hold);
  sizes.observe(messages);
  log.addEventListener("scroll", hold, { passive: true });
  return () => {
    sizes.disconnect();
    log.removeEventListener("scroll", hold);
  };
}

/** The first element that begins within the view, and then its ancestors, which stand in for it if it is drawn anew. */
function firstInView(elements: Iterable<Element>, view: DOMRect): Element[] {
  let cutOff: Element[] = [];
  for (const element of elements) {
    const { top, bottom, height } = element.getBoundingClientRect();
    if (height === 0 || bottom <= view.top) continue;
    if (top >= view.bottom) break;
    if (top >= view.top) return [element];
    cutOff = [...firstInView(element.children, view), element];
    if ((cutOff[0]?.getBoundingClientRect().top ?? top) >= view.top) break;
  }
  return cutOff;
}
