import { readFileSync } from "node:fs";

/** Linux counts a process's CPU time in hundredths of a second. */
const TICK_MS = 10;

function timesOf(pid: number): { ownMs: number; endedChildrenMs: number } {
  // Of the fields after the command's name, these are the twelfth to fifteenth.
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
  const [user, system, childrenUser, childrenSystem] = fields.slice(11, 15).map((ticks) => Number(ticks) * TICK_MS);
  return { ownMs: user + system, endedChildrenMs: childrenUser + childrenSystem };
}

export const cpuMsOfEndedChildren = (): number => timesOf(process.pid).endedChildrenMs;

/** The CPU time that a process and its children, running or ended, have used. */
export function cpuMsOf(pid: number): number {
  try {
    const { ownMs, endedChildrenMs } = timesOf(pid);
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g) ?? [];
    return children.reduce((sum, child) => sum + cpuMsOf(Number(child)), ownMs + endedChildrenMs);
  } catch (error) {
    // A child ended during the count.
    if (error.code === "ENOENT" || error.code === "ESRCH") return 0;
    throw error;
  }
}
