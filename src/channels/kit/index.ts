// biome-ignore-all assist/source/organizeImports: the exports are grouped by what they are for.
// `threadcast/channel`: all that a channel's module needs. docs/extending/adding-a-channel.md introduces it.

import "./own-fetch.ts";

// The module, its transport, and the events that it reports.
export {
  type AddressForm,
  type ChannelModule,
  defineChannel,
  type ModuleContext,
  type Translated,
} from "./module.ts";
export type * from "./channel.ts";
export * from "./events.ts";

// For a channel that is linked from the portal: its devices, and what the portal's service worker reads and posts.
export type * from "./devices.ts";
export type * from "../../vocabulary/notification.ts";

// Settings: the schemas of variables, and the forms of addresses.
export { EMAIL_ADDRESS, PHONE_NUMBER } from "./address-forms.ts";
export { exactHttpUrl, httpUrl, isAtHost, optional, required, shaped } from "./settings.ts";

// Calling the provider, and sorting its answer into an outcome.
export { type AccessToken, AccessTokens, requestToken, type TokenRequest } from "./access-token.ts";
export { hasAnswered, isRefusal, type NetworkFailure, networkFailure, UnreadableError } from "./failures.ts";
export { type ProxySettings, providerAgent, throughProxy } from "./provider-agent.ts";
export { downloadFile } from "./provider-download.ts";
export {
  callProvider,
  isTooLarge,
  LINK_TIMEOUT_MS,
  outcomeOfStatus,
  type ProviderRequest,
  type ProviderResponse,
  UPLOAD_ANSWER_MS,
} from "./provider-http.ts";
export { openSocket } from "./provider-socket.ts";
export { multipartBody, rawBody } from "./request-bodies.ts";
export { type SigningSecrets, signedRequest } from "./signed-request.ts";

// Reading what the provider sends, and keeping secrets out of what is stored.
export { readCommand, spellCommands } from "./commands.ts";
export { type History, HistoryRounds, markIfLate } from "./history-rounds.ts";
export { kindOfMedia } from "./media.ts";
export { boundedText, listOf, maybe, parsePayload, providerId } from "./payload.ts";
export { isSameSecret, redact } from "./secrets.ts";

// The splitter, the ready-made dialects, and the pieces for a dialect of one's own.
export { type Block, plainBlock, type Span, spelledOut, textOf } from "./markup/blocks.ts";
export { type Dialect, PLAIN, write } from "./markup/dialect.ts";
export { escapeAngles, escapeInline } from "./markup/escape.ts";
export { HTML } from "./markup/html.ts";
export { markdownDialect, markdownLink, renderMarkdown } from "./markup/markdown.ts";
export { type Marks, markLine } from "./markup/marks.ts";
export { readTokens } from "./markup/read.ts";
export { renderParts, titleOf } from "./markup/split.ts";
export { backticked, fenced, lineWriter } from "./markup/unescapable.ts";

// Reading Markdown, for a channel that writes a whole document, such as a mail.
export { withinBudget } from "../../markdown/budget.ts";
export { withoutCitations } from "../../markdown/citations.ts";
export { labelOf } from "../../markdown/links.ts";
export { parser } from "../../markdown/parser.ts";

// What stands before each choice of a question, where they are numbered.
export { markersOf } from "../../vocabulary/choices.ts";

// Languages, for what a module says to people.
export { LANGUAGES, type Language, type Localized, languageOf } from "../../language/languages.ts";

// Small helpers for text, time and waiting.
export { groupBy } from "../../util/collections.ts";
export { digestOf, oneLine, parseJson, truncate } from "../../util/text.ts";
export { backoffMs, DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from "../../util/time.ts";
export { pause, Wakeup } from "../../util/wakeup.ts";
export { LIMITS, MIB } from "../../vocabulary/limits.ts";
