/**
 * What checks each code block of the manual. Under a page's path, a key is a few words from a block, and stands for
 * every block of the page that has them. Its value is the test file that runs the block, or the reason why none can.
 */
export type Ledger = Record<string, Record<string, `test/${string}.ts` | { notRun: string }>>;
