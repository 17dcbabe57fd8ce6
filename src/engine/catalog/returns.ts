import { z } from "zod";

// The shapes of what a transport returns. A module may be plain JavaScript, so its types prove nothing.
// Only shapes are checked here: sizes are the business of the inbox and the sender, which know what to do about them.

const text = z.string();
const id = z.string().min(1);
const flag = z.boolean().optional();
/** Also NaN, which a provider's bad date can become. */
const number = z.custom<number>((value) => typeof value === "number");
const record = z.record(text, text.optional());
export const callable = z.custom((value) => typeof value === "function", "must be a function");

export const texts = z.array(text);
export const parts = z.array(z.object({ text, plain: text }));

const attachment = z.object({
  kind: z.enum(["photo", "video", "audio", "voice", "file", "sticker", "location", "contact", "poll", "other"]),
  name: text.optional(),
  source: record.optional(),
  contentType: text.optional(),
  size: number.optional(),
});

const message = z.object({
  kind: z.literal("message"),
  id,
  sender: id,
  formerSender: text.optional(),
  chat: id,
  branch: text.nullable(),
  route: record,
  personal: z.boolean(),
  addressed: z.boolean(),
  text,
  bareText: text.optional(),
  history: text.optional(),
  echoedTitle: text.optional(),
  signature: texts.optional(),
  guessedLines: texts.optional(),
  attachments: z.array(attachment),
  quoted: texts,
  quotesRoot: flag,
  sentAtMs: number.optional(),
  providerId: text.optional(),
  otherCopy: text.optional(),
  buttonId: text.optional(),
  editablePress: z.object({ label: text, words: text }).optional(),
  forwarded: flag,
  forwardedFrom: text.optional(),
  excerpts: z
    .array(z.object({ kind: z.enum(["forward", "quote", "threadStart", "beforeEdit"]), text, author: text.optional() }))
    .optional(),
  cannotAnswer: flag,
  editableAs: text.optional(),
  edit: z.object({ of: text.nullable(), atMs: number, sequence: number.optional() }).optional(),
  isLate: flag,
  moreWithinMs: number.optional(),
  locale: text.optional(),
});

const sendError = z.object({
  kind: z.enum([
    "busy",
    "down",
    "windowClosed",
    "credentialsRefused",
    "addressRefused",
    "markupRefused",
    "messageRefused",
    "fileRefused",
  ]),
  detail: text,
  afterMs: number.optional(),
});

const events = z.array(
  z.discriminatedUnion("kind", [
    message,
    z.object({
      kind: z.literal("receipt"),
      id,
      key: text.nullable(),
      providerId: text.nullable(),
      status: z.union([z.enum(["sent", "delivered", "read"]), sendError]),
      onlyFor: texts.optional(),
    }),
    z.object({ kind: z.literal("addressChanged"), id, previous: id, current: id }),
    z.object({ kind: z.literal("addressRefused"), id, address: id, chat: text.optional() }),
    z.object({ kind: z.literal("ignored"), id, reason: text, sender: text.optional() }),
  ]),
);

export const batch = z.object({ events, cursor: text.nullable() });

export const webhookResult = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("events"), events, answer: z.object().optional() }),
  z.object({ kind: z.literal("press"), event: message }),
  z.object({ kind: z.literal("handshake"), answer: text }),
  z.object({ kind: z.literal(["unverified", "malformed"]) }),
]);

export const download = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("file"),
    bytes: z.custom((value) => Symbol.asyncIterator in Object(value), "must be an async iterable"),
    name: text.optional(),
    contentType: text.optional(),
  }),
  z.object({ kind: z.literal(["down", "tooLarge", "refused"]), detail: text }),
]);

/** The portal shows it as a link, so it must not be one that runs code. */
export const linkUrl = z.url({ protocol: /^(?!(javascript|vbscript|data|blob|file)$)/ }).nullable();

export const subscriptionProblem = z
  .object({ field: z.enum(["endpoint", "p256dh", "auth"]), problem: text })
  .nullable();

export const fileSupport = z.object({ accepts: callable, bytesWithText: number.optional() }).nullable();

export const buttonSupport = z.object({ fit: callable, needsNumbers: flag }).nullable();

export const drafting = z
  .object({
    style: z.enum(["preview", "silent", "inPlace"]),
    gapMs: z.number().nonnegative(),
    sharedEditsPerMinute: z.number().positive().optional(),
    keepsTyping: flag,
    isPaused: flag,
  })
  .nullable();
