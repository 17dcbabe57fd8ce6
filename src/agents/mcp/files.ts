import { openAsBlob } from "node:fs";
import { realpath, stat } from "node:fs/promises";
import { basename, join, resolve, sep } from "node:path";
import type { CallToolResult } from "@modelcontextprotocol/server";
import { z } from "zod";
import { ThreadcastError } from "../../client/error.ts";
import type { NewFile } from "../../client/index.ts";
import { isImageForModels, mayBeText, startOfText } from "../files-for-models.ts";
import type { ThreadFile } from "./person-threads.ts";

const IMAGE_BYTES_MAX = 5_000_000;
const TEXT_CHARACTERS_MAX = 100_000;

const name = z.string().trim().min(1).describe("With its ending, such as `report.csv`.");

export const fileInputs = z
  .array(
    z.union([
      z.strictObject({
        path: z.string().min(1).describe("A file below the folder that this server was started with."),
      }),
      z.strictObject({ name, text: z.string().describe("The content of a text file.") }),
      z.strictObject({ name, base64: z.base64().describe("The content of a small binary file.") }),
    ]),
  )
  .max(10)
  .default([])
  .describe("Sent after the text, in this order. Images are shown as images.");

/** Turns a tool's input into files to upload. Without a folder, no path is read. */
export function filesFrom(inputs: z.output<typeof fileInputs>, folder: string | undefined): Promise<NewFile[]> {
  return Promise.all(
    inputs.map((input) => {
      if ("path" in input) return fileBelow(folder, input.path);
      return { name: input.name, content: "text" in input ? input.text : Buffer.from(input.base64, "base64") };
    }),
  );
}

/** Links are resolved first, so none leads out. What is outside gets the same answer as what does not exist. */
async function fileBelow(folder: string | undefined, path: string): Promise<NewFile> {
  if (!folder) {
    throw new ThreadcastError(
      "FORBIDDEN",
      "This server reads no paths, since it was started without --files FOLDER. Give the file's `name` with its `text` or `base64`.",
    );
  }
  const root = await realpath(folder);
  const target = await realpath(resolve(root, path)).catch(() => undefined);
  if (!target?.startsWith(join(root, sep)) || !(await stat(target)).isFile()) {
    throw new ThreadcastError("NOT_FOUND", `There is no file ${JSON.stringify(path)} below ${root}.`);
  }
  return { name: basename(path), content: await openAsBlob(target) };
}

/** A file as a model can take it in: an image, or text. */
export async function contentOf({ file, url, read }: ThreadFile): Promise<CallToolResult> {
  if (file.state !== "READY") throw new ThreadcastError("NOT_FOUND", file.sentence ?? "");
  if (isImageForModels(file) && (file.size ?? 0) <= IMAGE_BYTES_MAX) {
    const bytes = Buffer.from(await (await read()).arrayBuffer());
    return { content: [{ type: "image", mimeType: file.contentType, data: bytes.toString("base64") }] };
  }
  const text = mayBeText(file) ? await startOfText(await read(), TEXT_CHARACTERS_MAX) : null;
  const elsewhere = `This is neither text nor a small image. For an hour, it can be fetched from ${url}`;
  return { content: [{ type: "text", text: text ?? elsewhere }] };
}
