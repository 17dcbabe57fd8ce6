import { z } from "zod";

const EPOCH_MS = Date.UTC(2015, 0);
const TIME_SHIFT = 22n;

/** Discord's ids go into paths, so nothing but digits is taken for one. */
export const snowflake = z.string().regex(/^\d{1,20}$/);

/** When the thing with this id was made, by Discord's clock. */
export function timeOf(id: string): number {
  return Number(BigInt(id) >> TIME_SHIFT) + EPOCH_MS;
}

export function firstIdAt(timeMs: number): bigint {
  return BigInt(timeMs - EPOCH_MS) << TIME_SHIFT;
}
