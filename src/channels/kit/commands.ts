// Some providers' apps keep a leading slash for their own commands, so an exclamation mark stands in for it.

const TYPED_MARK = /^!(?=(?:stop|unlink)$|new(?:$|[ \t].*$))/i;
const NAMED_SLASH = /(?<=^|\s)\/(?=(?:new|stop|unlink)\b)/g;

/** Turns a message that is a command with an exclamation mark into the usual command. Any other text stays. */
export function readCommand(text: string): string {
  return text.replace(TYPED_MARK, "/");
}

export function spellCommands(notice: string): string {
  return notice.replace(NAMED_SLASH, "!");
}
