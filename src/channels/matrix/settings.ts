import { z } from "zod";
import { httpUrl, shaped } from "../kit/index.ts";

const POSITIVE = "must be a number above 0";
const positive = z.coerce.number(POSITIVE).positive(POSITIVE);

export const settingsSchema = z.object({
  MATRIX_HOMESERVER_URL: httpUrl,
  MATRIX_ACCESS_TOKEN: shaped(/^[!-~]+$/, "the account's access token alone, without spaces"),
  // The defaults of Synapse's `rc_message`.
  MATRIX_RATE_PER_SECOND: positive.default(0.2),
  MATRIX_RATE_BURST: positive.default(10),
});

export type Settings = z.output<typeof settingsSchema>;
