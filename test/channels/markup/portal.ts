import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { Markdown } from "../../../src/portal/chat/markdown.tsx";

/** Without the elements that only divide a long text for layout. */
export const portal = (text: string) =>
  renderToStaticMarkup(createElement(Markdown, { text })).replace(/<\/?(?:div|span)\b[^<>]*>/g, "");
