import { expect, test } from "vitest";
import { asRun, byCompletion, seenMarks } from "../../../src/portal/chat/order.ts";

const at = (second: number) => new Date(second * 1000).toISOString();
const written = (position: number, second: number) =>
  ({ position, role: "PERSON", status: "COMPLETED", completedAt: at(second) }) as const;
const reply = (position: number, second?: number) =>
  ({
    position,
    role: "ASSISTANT",
    status: second ? "COMPLETED" : "RUNNING",
    completedAt: second && at(second),
  }) as const;

test("a turn's reply stands behind its question, which alone does not mark the reply as seen", () => {
  const shown = [written(1, 1), reply(2, 9), reply(3, 3), written(4, 4)].sort(byCompletion);
  expect(shown.map(({ position }) => position)).toEqual([1, 3, 4, 2]);
  expect(Object.fromEntries(seenMarks(shown))).toEqual({ 3: 1, 2: 3 });
});

test("a running reply stands last, and no mark passes it", () => {
  const shown = [reply(1, 1), reply(2), reply(3, 3)].sort(byCompletion);
  expect(shown.map(({ position }) => position)).toEqual([1, 3, 2]);
  expect(Object.fromEntries(seenMarks(shown))).toEqual({ 1: 1, 3: 1 });
});

test("loaded positions are followed as one run, and the replies that began before it", () => {
  expect(asRun([7, 8, 9, 2, 5])).toEqual({ from: 7, including: [2, 5] });
  expect(asRun([])).toEqual({ from: 0, including: [] });
});
