import { expect, test } from "vitest";
import { sharedWorld } from "../questions/support.ts";
import { approver, request, settled, vote } from "./support.ts";

const shared = sharedWorld(["telegram"]);

test("the quorum approves, and every copy says who did", async () => {
  const { world } = shared;
  const [ada, bob, cy] = await Promise.all(["Ada", "Bob", "Cy"].map((name) => approver(world, name, "telegram")));
  const approval = await request(world, [ada, bob, [cy, 300]], { quorum: 2 });
  expect(ada.phone("telegram")).toEqual([expect.stringContaining("2 approvals are needed. Also asked: Bob.")]);
  await vote(world, bob, approval);
  await world.advance("300 s");
  await world.settled();
  await vote(world, cy, approval);
  expect((await settled(world, approval)).state).toBe("APPROVED");
  for (const person of [ada, bob, cy])
    expect(person.phone("telegram")).toEqual([expect.stringContaining("Approved by Bob and Cy")]);
});
