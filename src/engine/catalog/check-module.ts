import { z } from "zod";
import type { ChannelModule } from "../../channels/kit/module.ts";
import { LANGUAGES } from "../../language/languages.ts";
import { assertShape } from "./guard.ts";
import { callable } from "./returns.ts";

const ID_RULE = "must be up to 40 of a-z, 0-9, - and _, and begin with a letter";

function translated(most: number): z.ZodType {
  const text = z.string().trim().min(1).max(most);
  const translations = Object.fromEntries(LANGUAGES.map((language) => [language, text.optional()]));
  return z.union([text, z.object({ ...translations, en: text })], "must be a text, or texts by language with en");
}

const schema = z.custom((value) => value instanceof z.core.$ZodType, "must be a schema of zod 4");

const MODULE = z.object({
  id: z.string(ID_RULE).regex(/^[a-z][a-z\d_-]{0,39}$/, ID_RULE),
  label: translated(100),
  symbol: z.string().min(1).max(32).optional(),
  // The portal draws these two, so they can hold nothing but a shape and a colour.
  icon: z
    .string()
    .max(10_000)
    .regex(/^\s*m[\d\s.,+\-emzlhvcsqta]+$/i, "must be the d of an SVG path, and no markup or address")
    .optional(),
  color: z
    .string()
    .regex(/^#[\da-f]{6}$/i, "must be written as #rrggbb")
    .optional(),
  constraint: translated(500).optional(),
  windowMs: z.number().positive().optional(),
  downloadBytesMax: z.number().positive().optional(),
  ignoresStrangers: z.boolean().optional(),
  linksDevices: z.boolean().optional(),
  needsNoSettings: z.boolean().optional(),
  addressForm: z.object({ patterns: z.array(z.instanceof(RegExp)), description: z.string() }).optional(),
  defaults: z
    .object({
      holdWhileOff: z.boolean().optional(),
      behaviour: z
        .object({
          answer: z.enum(["POST", "TOOL"]),
          replyTool: z.string().nullable(),
          session: z.enum(["ROTATE", "KEEP"]),
        })
        .optional(),
    })
    .optional(),
  variables: z
    .union([z.instanceof(z.ZodObject), z.record(z.string(), schema)], "must hold a schema of zod 4 for each name")
    .optional(),
  create: callable,
  sandbox: callable.optional(),
});

/** Throws if this is not a channel's module. */
export function checkModule(given: unknown): ChannelModule {
  return assertShape(MODULE, given, "it") as ChannelModule;
}
