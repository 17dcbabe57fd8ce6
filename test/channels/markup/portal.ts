import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { vi } from "vitest";

// The portal reads its address, its storage and the browser's language when it is loaded.
vi.stubGlobal("navigator", { language: "en", languages: ["en"] });
vi.stubGlobal("location", { pathname: "/" });
vi.stubGlobal("localStorage", { getItem: () => null });
const { Markdown } = await import("../../../src/portal/chat/markdown.tsx");
vi.unstubAllGlobals();

/** Without the elements that only divide a long text for layout. */
export const portal = (text: string) =>
  renderToStaticMarkup(createElement(Markdown, { text })).replace(/<\/?(?:div|span)\b[^<>]*>/g, "");
