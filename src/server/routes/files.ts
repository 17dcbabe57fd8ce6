import type { IncomingMessage } from "node:http";
import { pipeline } from "node:stream/promises";
import { create as contentDisposition } from "content-disposition";
import parseRange from "range-parser";
import type { Services } from "../../../schema/context.ts";
import { apiError, badInput, reachedLimit } from "../../engine/api-errors.ts";
import { type ByteRange, StoreUnavailable } from "../../engine/files/blob-store.ts";
import { UNKNOWN_TYPE } from "../../engine/files/describe.ts";
import type { StoredFile } from "../../engine/files/files.ts";
import { TransferFailed } from "../../engine/files/intake.ts";
import { FileOverLimit, TooManyUploads } from "../../engine/files/limits.ts";
import { MINUTE_MS } from "../../util/time.ts";
import { httpError, json } from "../http/answers.ts";
import type { Call, Serve } from "../http/route.ts";
import { checkingEach, fileBySignature, fileByToken, type ReadableFile, uploaderFor } from "./file-access.ts";

const READER_STALL_MS = 5 * MINUTE_MS;

/** What a browser shows by itself, and cannot run. Every other file is a download. */
const INLINE_TYPE = /^(image\/(png|jpeg|gif|webp|avif)|(audio|video)\/[\w.-]+)$/;
/** What a page could load as code or as a document, so it is served without its type. */
const ACTIVE_TYPE = /[/+](x?html|xml|xslt?|css|wasm)$|script/;

/** Serves `POST /files`. */
export function serveUpload(services: Services, corsOrigins: readonly string[]): Serve {
  return fileRoute(corsOrigins, async ({ request, query, caller }) => {
    const { "content-type": declaredType, "content-length": length } = request.headers;
    const store = await uploaderFor(services, await caller(), query);
    if (/^multipart\/form-data/i.test(declaredType ?? "")) {
      throw badInput("body", "must be the file's raw bytes, not a form. With curl, use --data-binary @FILE.");
    }
    const { id, name, contentType, size } = await store({
      bytes: request.iterator({ destroyOnReturn: false }),
      name: query.get("name"),
      contentType: declaredType,
      size: length === undefined ? undefined : Number(length),
    });
    return json(201, { id, name, contentType, size });
  });
}

/** Serves `GET /files/{id}`, to a token or to a signed address. */
export function serveDownload(services: Services, corsOrigins: readonly string[]): Serve {
  return fileRoute(corsOrigins, async (call) => {
    const {
      query,
      params: { id = "" },
    } = call;
    const readable = query.has("signature")
      ? await fileBySignature(services, query, id)
      : await fileByToken(services, await call.caller(), id);
    await download(services, call, readable);
  });
}

/** What both routes share: their headers, a browser's preflight, and the API's words for a failed transfer. */
function fileRoute(corsOrigins: readonly string[], serve: Serve): Serve {
  return async (call) => {
    const { request, response } = call;
    response.setHeaders(commonHeaders(request, corsOrigins));
    if (request.method === "OPTIONS") return void response.writeHead(204).end();
    try {
      return (await serve(call)) ?? undefined;
    } catch (error) {
      throw response.headersSent ? error : asApiError(error, call);
    }
  };
}

async function download(
  { files }: Services,
  { request, response }: Call,
  { file, checkReader }: ReadableFile,
): Promise<void> {
  if (file.size === null || file.state !== "READY") throw apiError("NOT_FOUND", `This file is ${file.state}.`);
  const range = rangeOf(request, file.size);
  if (range === "unsatisfiable") {
    response.writeHead(416, { "content-range": `bytes */${file.size}` }).end();
    return;
  }
  const headers = headersOf(file, file.size, range);
  if (request.method === "HEAD") {
    response.writeHead(range ? 206 : 200, headers).end();
    return;
  }
  // The head waits for the first bytes, so that a store which is away gets a status and not a broken body.
  const pieces = files.read(file, range)[Symbol.asyncIterator]();
  try {
    const first = await pieces.next();
    response.setTimeout(READER_STALL_MS).writeHead(range ? 206 : 200, headers);
    if (!first.done) response.write(first.value);
    await pipeline({ [Symbol.asyncIterator]: () => pieces }, checkingEach(checkReader), response);
  } finally {
    await pieces.return?.();
  }
}

/** Undefined for the whole file. HTTP lets a server ignore a malformed range, and a list of several. */
function rangeOf({ headers }: IncomingMessage, size: number): ByteRange | "unsatisfiable" | undefined {
  const ranges = headers.range?.startsWith("bytes=") ? parseRange(size, headers.range, { combine: true }) : -2;
  if (ranges === -1) return "unsatisfiable";
  return ranges !== -2 && ranges.length === 1 ? ranges[0] : undefined;
}

function headersOf({ name, contentType }: StoredFile, size: number, range?: ByteRange): Record<string, string> {
  const type = INLINE_TYPE.test(contentType) ? "inline" : "attachment";
  return {
    "content-type": ACTIVE_TYPE.test(contentType) ? UNKNOWN_TYPE : contentType,
    "content-disposition": contentDisposition(name, { type }),
    "content-length": String(range ? range.end - range.start + 1 : size),
    ...(range && { "content-range": `bytes ${range.start}-${range.end}/${size}` }),
    "accept-ranges": "bytes",
    "cache-control": "private, max-age=3600",
  };
}

function commonHeaders({ headers: { origin } }: IncomingMessage, corsOrigins: readonly string[]): Headers {
  const isAllowed = origin !== undefined && (corsOrigins.includes("*") || corsOrigins.includes(origin));
  return new Headers({
    "content-security-policy": "sandbox; default-src 'none'; media-src 'self'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    vary: "origin, authorization",
    ...(isAllowed && {
      "access-control-allow-origin": origin,
      "access-control-allow-headers": "authorization, content-type, range",
      "access-control-expose-headers": "content-disposition, content-range",
    }),
  });
}

function asApiError(error: unknown, { response, log }: Call): unknown {
  if (error instanceof TooManyUploads) return httpError(429, "LIMIT_EXCEEDED", error.message);
  if (error instanceof FileOverLimit)
    return reachedLimit(error.failure === "TOO_LARGE" ? "FILE_SIZE_LIMIT" : "FILE_QUOTA_LIMIT", error.message);
  if (error instanceof TransferFailed) {
    if (error.isStall) response.setHeader("connection", "close");
    return httpError(error.isStall ? 408 : 400, "BAD_USER_INPUT", error.message);
  }
  if (!(error instanceof StoreUnavailable)) return error;
  log.warn({ err: error }, "the file store cannot be used");
  return apiError("UNAVAILABLE", "The file store cannot be reached. Try again shortly.");
}
