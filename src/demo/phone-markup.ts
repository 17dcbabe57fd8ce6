import MarkdownIt from "markdown-it";
import { plainHtml, type SandboxMessage, type SandboxProvider } from "../channels/kit/sandbox/index.ts";

const markdown = new MarkdownIt({ breaks: true });

/** A link, code or a tag, which are left alone, or else a bare address up to the first escaped quote or bracket. */
const ADDRESS = /<(a|code|pre)\b[\s\S]*?<\/\1>|<[^>]*>|(https?:\/\/(?:(?!&(?:quot|lt|gt);)[^\s<>"])+(?<![.,)]))/g;

/** A message as its app would show it, in HTML. The portal keeps only the elements that it knows to be harmless. */
export function htmlOf(provider: SandboxProvider, message: SandboxMessage): string {
  const html =
    message.author === "person" ? plainHtml(message) : (provider.htmlOf?.(message) ?? markdown.render(message.text));
  // The portal's Content-Security-Policy reports a style attribute even in a document that is only parsed.
  return withLinks(html.replace(/(<[^<>]*?) style="[^"]*"/g, "$1"));
}

/** Every app makes a link of a bare address. */
function withLinks(html: string): string {
  return html.replace(ADDRESS, (all, _tag, address) => (address ? `<a href="${address}">${address}</a>` : all));
}
