/** What a caller may ask for. docs/reference/api.md lists them. */
export const LIMITS = {
  requestBytes: 1024 * 1024,
  /** Meta sends batches of up to 3 MB. */
  webhookBytes: 3 * 1024 * 1024,
  textCharacters: 200_000,
  nameCharacters: 300,
  filesOfMessage: 10,
  /** These two are for one person with one assistant, as the quota is. */
  filesOfPerson: 100_000,
  uploadsOfPerson: 50,
  uploadsOfGateway: 200,
  /** At a time, on one channel. */
  downloadsOfPerson: 10,
  /** Of what one person writes in a day. A short message counts as `countedCharactersMin`, since it is a row too. */
  charactersOfDay: 10_000_000,
  countedCharactersMin: 200,
  messagesOfTurn: 100,
  waitingTurnsOfPerson: 1000,
  leaseSecondsDefault: 60,
  leaseSecondsMax: 900,
  /** Of a question's text and detail together. */
  questionCharacters: 10_000,
  choicesOfQuestion: 10,
  labelCharacters: 75,
  openQuestionsOfThread: 20,
  remindEverySecondsMin: 60,
  /** For one question. */
  remindersOfChat: 5,
  approversOfApproval: 20,
  topicsOfThread: 50,
  contextLevels: 32,
  devicesOfPerson: 10,
  rulesOfPerson: 500,
  agentsOfPerson: 50,
  agentTokenSeconds: 365 * 24 * 60 * 60,
  connectionsOfGateway: 1000,
  eventsOfBatch: 100,
  repliesOfCall: 100,
  filterValues: 200,
  waitingRepliesOfThread: 2000,
  pageDefault: 50,
  pageMax: 200,
  queryTokens: 20_000,
  queryRepeats: 500,
  queryDepth: 12,
  queryRows: 20_000,
  resultCharacters: 12_000_000,
  unreadCharacters: 24_000_000,
  operationsOfSocket: 1000,
  subscriptionsOfSocket: 100,
  subscriptionsOfPerson: 300,
  mutationsPerSecond: 50,
  mutationBurst: 200,
} as const;

export const MIB = 1024 * 1024;

/** The limits on files that differ between installations. */
export interface FileLimits {
  readonly fileBytes: number;
  /** For one person's files with one assistant. */
  readonly quotaBytes: number;
  /** How long an upload or a download may go without a byte. */
  readonly stallMs: number;
}
