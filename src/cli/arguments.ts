import { InvalidArgumentError } from "commander";
import { durationMsIn } from "../util/duration.ts";
import { withoutStrayMarks } from "../util/pasted.ts";
import { SECOND_MS } from "../util/time.ts";
import { ASSISTANT_ID_RULE, assistantInScope } from "../vocabulary/assistant-id.ts";
import { LIMITS } from "../vocabulary/limits.ts";
import { SCOPES } from "../vocabulary/scopes.ts";

export function nameIn(typed: string): string {
  const name = withoutStrayMarks(typed);
  if (name === "") throw new InvalidArgumentError("It must not be blank.");
  if (name.length > LIMITS.nameCharacters) {
    throw new InvalidArgumentError(`It can have ${LIMITS.nameCharacters} characters at most.`);
  }
  return name;
}

/** Repeating the option adds to the `earlier` ones. */
export function scopesIn(typed: string, earlier: string[] = []): string[] {
  const words = new Set(typed.toLowerCase().match(/[^\s,]+/g));
  const scopes = [...SCOPES.filter((scope) => words.has(scope)), ...[...words].filter(assistantInScope)];
  if (scopes.length === 0 || scopes.length < words.size) {
    throw new InvalidArgumentError(
      `The scopes are: ${SCOPES.join(", ")}, and assistant:NAME, where NAME is ${ASSISTANT_ID_RULE}.`,
    );
  }
  return [...new Set([...earlier, ...scopes])];
}

export function durationIn(typed: string): number {
  const durationMs = durationMsIn(typed);
  if (!(durationMs > 0)) throw new InvalidArgumentError("Give a duration such as 90s, 12h or 30d.");
  return durationMs;
}

export function quorumIn(typed: string): number {
  if (!/^\s*[1-9]\d{0,3}\s*$/.test(typed)) throw new InvalidArgumentError("Give a whole number, 1 or more.");
  return Number(typed);
}

export interface ApproverArgument {
  readonly personId: string;
  readonly afterSeconds: number;
}

/** Reads `ada` or `cy@5m`. An id may be a mail address, so only a duration after the last @ is a delay. */
export function approversIn(typed: string, earlier: ApproverArgument[] = []): ApproverArgument[] {
  const [, person = typed, delay] = /^(.*)@\s*(-?\d+(?:\.\d+)? ?[a-z]*)\s*$/is.exec(typed) ?? [];
  const delayMs = delay === undefined ? 0 : durationMsIn(delay);
  if (!(delayMs >= 0)) throw new InvalidArgumentError("After the @, give a delay such as 90s, 5m or 2h.");
  return [...earlier, { personId: nameIn(person), afterSeconds: Math.ceil(delayMs / SECOND_MS) }];
}

/** Collects the values of an option that may be given several times. */
export function repeated(typed: string, earlier: string[] = []): string[] {
  return [...earlier, typed];
}
