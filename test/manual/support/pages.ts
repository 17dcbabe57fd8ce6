import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import MarkdownIt from "markdown-it";

const markdown = new MarkdownIt({ html: true });

const tokensOf = (file: string) => markdown.parse(readFileSync(file, "utf8"), {});

/** The manual's pages, as paths from the root of a checkout or an installed package. */
export function pagesIn(root: string) {
  const docs = readdirSync(join(root, "docs"), { recursive: true, encoding: "utf8" });
  return ["README.md", "CHANGELOG.md", ...docs.filter((file) => file.endsWith(".md")).map((file) => `docs/${file}`)];
}

/** A page's code blocks, also those inside lists. Diagrams are left out. */
export const blocksOf = (page: string) =>
  tokensOf(page)
    .filter(({ type, info }) => type === "fence" && info !== "mermaid")
    .map(({ info, content }) => ({ language: info, code: content }));

/** The anchors that GitHub gives a page's headings. */
function anchorsOf(file: string) {
  const seen = new Map<string, number>();
  return tokensOf(file)
    .filter((_, index, tokens) => tokens[index - 1]?.type === "heading_open")
    .map(({ children }) => {
      const words = children.map(({ content }) => content).join("");
      const slug = words
        .toLowerCase()
        .replace(/[^\p{L}\p{N} _-]/gu, "")
        .replaceAll(" ", "-");
      const repeats = seen.get(slug) ?? 0;
      seen.set(slug, repeats + 1);
      return repeats ? `${slug}-${repeats}` : slug;
    });
}

/** A page's links and pictures that point into the project. `file` is the target's path. */
export const linksOf = (page: string) =>
  tokensOf(page)
    .flatMap(({ children }) => children ?? [])
    .map((token) => token.attrGet("href") ?? token.attrGet("src"))
    .filter((link): link is string => typeof link === "string" && !URL.canParse(link))
    .map((link) => {
      const [path, anchor] = link.split("#").map(decodeURIComponent);
      return { link, anchor, file: path ? join(dirname(page), path) : page };
    });

/** Each link in the manual under `root` that leads to no file, or to no heading of its page. */
export const brokenLinksIn = (root: string) =>
  pagesIn(root).flatMap((page) =>
    linksOf(join(root, page))
      .filter(({ file, anchor }) => !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor)))
      .map(({ link }) => `${page}: ${link}`),
  );
