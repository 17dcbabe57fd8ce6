import {
  backticked,
  type Dialect,
  fenced,
  lineWriter,
  type Part,
  PLAIN,
  type Reply,
  renderParts,
  type Span,
  spelledOut,
} from "../kit/index.ts";

const WHATSAPP: Dialect = { ...PLAIN, line: lineWriter(content), code: (code) => fenced(code) };

export function render(reply: Reply): Part[] {
  return renderParts(reply, { dialect: WHATSAPP, limit: 4096 });
}

function content({ text, code, href }: Span): string {
  if (code) return backticked(text);
  return href ? spelledOut(text, href) : text;
}
