import { z } from "zod";
import type { AttachmentKind as Kind, AttachmentState as State } from "../../src/db/generated/kysely.ts";
import { traceOf } from "../../src/engine/access/revocations.ts";
import { whyMissing } from "../../src/engine/files/sentences.ts";
import { signedPath } from "../../src/engine/files/urls.ts";
import { LIMITS, type FileLimits as Limits } from "../../src/vocabulary/limits.ts";
import { allow, builder, enumOf } from "../builder.ts";
import { callerOf } from "../context.ts";
import { id, limit, nonBlankText, parse } from "../input.ts";
import { present } from "../loaders.ts";

const AttachmentKind = enumOf<Kind>("AttachmentKind", "How a file is best shown.", {
  IMAGE: "A photo or another picture. An SVG is a FILE, since it can hold a script.",
  AUDIO: "A sound file.",
  VOICE: "A voice note that a person recorded in a chat.",
  VIDEO: "A video.",
  FILE: "Any other file.",
});

const AttachmentState = enumOf<State>("AttachmentState", "Whether a file's bytes can be read.", {
  FETCHING: "A person sent it, and it is being fetched from the provider.",
  READY: "It is stored.",
  FAILED: "It could not be fetched or kept, and will not come.",
});

builder.prismaObject("Attachment", {
  description: "A file of a message.",
  include: { file: true },
  fields: (t) => ({
    id: t.id({
      description: "For `GET /files/{id}`, and for attaching it again in the same thread.",
      resolve: ({ fileId }) => fileId,
    }),
    kind: t.field({
      type: AttachmentKind,
      description: "How it is best shown.",
      resolve: ({ file }) => present(file).kind,
    }),
    name: t.string({
      description: "As its sender named it, with `_` for whatever would make it a path.",
      resolve: ({ file }) => present(file).name,
    }),
    contentType: t.string({
      description: "Its media type: what the bytes show, or else what its sender declared.",
      resolve: ({ file }) => present(file).contentType,
    }),
    size: t.int({ nullable: true, description: "In bytes, once it is READY.", resolve: ({ file }) => file?.size }),
    width: t.int({
      nullable: true,
      description: "In pixels, for a PNG, JPEG, GIF or WebP image.",
      resolve: ({ file }) => file?.width,
    }),
    height: t.int({
      nullable: true,
      description: "In pixels, where `width` is known.",
      resolve: ({ file }) => file?.height,
    }),
    state: t.field({
      type: AttachmentState,
      description: "Whether its bytes can be read.",
      resolve: ({ file }) => present(file).state,
    }),
    sentence: t.string({
      nullable: true,
      description: "Why it is not READY, in the owner's language.",
      resolve: async ({ file, messageId }, _args, { core, loaders }) => {
        if (!file?.threadId || file.state === "READY") return null;
        const { ownerId, via } = present(await loaders.message(messageId));
        return whyMissing(file, { channelId: via, locale: await loaders.locale(ownerId) }, core);
      },
    }),
    url: t.string({
      nullable: true,
      description:
        "A path on this server that serves a READY file without a token, for an hour or until your token is revoked.",
      resolve: ({ file }, _args, context) =>
        file?.state === "READY" && !callerOf(context).sendOnly ? signedPath(file, traceOf(callerOf(context))) : null,
    }),
  }),
});

const FileLimits = builder.objectRef<Limits>("FileLimits").implement({
  description: "The limits on files that the operator has set.",
  fields: (t) => ({
    fileBytes: t.exposeFloat("fileBytes", { description: "For one file." }),
    quotaBytes: t.exposeFloat("quotaBytes", { description: "For one person's files with one assistant." }),
  }),
});

builder.queryField("fileLimits", (t) =>
  t.field({
    type: FileLimits,
    description: "What `POST /files` takes, for refusing a file before its upload.",
    authScopes: allow("person", "assistant"),
    resolve: (_root, _args, { core }) => core.fileLimits,
  }),
);

/** Declares the member `attachments` of an input. */
export const ATTACHMENTS = { required: false, description: "The ids of files from `POST /files`, in order." } as const;

/** Validates the member `attachments` of an input. An id that is given twice counts once. */
export const attachments = z
  .array(id)
  .refine((ids) => ids.length <= LIMITS.filesOfMessage, limit(`can have ${LIMITS.filesOfMessage} files at most.`))
  .nullish()
  .transform((ids) => [...new Set(ids)]);

/** Lets a message's text be blank only if it has files. */
export function withContent<Input extends { text: string; attachments: string[] }>(input: Input): Input {
  if (input.attachments.length === 0) parse({ text: nonBlankText }, input);
  return input;
}
