/**
 * The start of whatever a spreadsheet could read as a formula. That is not only a cell's start: where the list separator
 * is a semicolon or a tab, as in German Excel, a cell of this file is split at each of those, quoted or not.
 */
const FORMULA_START = /(?<=^|[,;\t\r\n])(?=[\s"]*[=+\-@＝＋－＠])/g;

/** Without it, Excel does not read a file as UTF-8. */
export const BYTE_ORDER_MARK = "\ufeff";

/** One line as RFC 4180 has it. */
export function csvLine(cells: readonly string[]): string {
  return `${cells.map((cell) => `"${cell.replace(FORMULA_START, "'").replaceAll('"', '""')}"`).join(",")}\r\n`;
}
