import type { Ledger } from "../support/ledger.ts";

export const operating: Ledger = {};
