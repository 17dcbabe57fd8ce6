import { createElement, Fragment, memo, type ReactNode } from "react";
import { PlainText } from "../ui/pieces.tsx";

const KEPT = /^(a|b|strong|i|em|u|s|del|code|pre|blockquote|p|br|hr|ul|ol|li|h[1-6]|table|thead|tbody|tr|th|td)$/;
const DROPPED = /^(script|style|title)$/;
const BLOCK = /^(pre|blockquote)$/i;
const OPENABLE = /^(https?:\/\/|mailto:)/i;

/** A message's HTML, rebuilt from harmless elements with no attribute but a link's address. */
export const RichText = memo(function RichText({ html }: { html: string }): ReactNode {
  return childrenOf(new DOMParser().parseFromString(html, "text/html").body);
});

function childrenOf(parent: Node): ReactNode[] {
  return [...parent.childNodes].map((node, key) => {
    if (!(node instanceof Element))
      return node instanceof Text ? createElement(PlainText, { key, text: node.data }) : null;
    const tag = node.localName;
    if (DROPPED.test(tag)) return null;
    // A block ends its own line. A CSS rule could not tell whether text stands between the block and the break.
    if (tag === "br" && BLOCK.test(node.previousSibling?.nodeName ?? "")) return null;
    const href = node.getAttribute("href") ?? "";
    const children = childrenOf(node);
    if (!KEPT.test(tag) || (tag === "a" && !OPENABLE.test(href))) return createElement(Fragment, { key }, ...children);
    const link = tag === "a" && { href, title: href, target: "_blank", rel: "noreferrer" };
    return createElement(tag, { key, ...link }, ...children);
  });
}
