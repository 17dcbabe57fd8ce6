import { createInterface } from "node:readline";
import { expect } from "vitest";
import { examplesIn, runExample } from "../support/examples.ts";
import * as op from "../support/operations.ts";
import { freePort } from "../support/ports.ts";
import { runProgram } from "../support/program.ts";
import { testWith } from "../support/world.ts";

testWith({ channels: [] })("the manual's gateway is under 50 lines, links, and carries a turn", async ({ world }) => {
  const [[setup], [code]] = [await examplesIn("extending/gateways", "graphql"), await examplesIn("extending/gateways")];
  expect(code.split("\n").length).toBeLessThan(50);
  const PORT = String(await freePort());
  const { data } = await world.admin.post(setup.replace("127.0.0.1:4100", `127.0.0.1:${PORT}`));
  const [command] = await examplesIn("extending/gateways", "sh");
  const token = await runProgram(command.trim().split(" ").slice(1), world.env).prints(/^ey\S+/m);
  const { program, exited } = runExample(code, {
    THREADCAST_URL: world.url,
    THREADCAST_TOKEN: token[0],
    GATEWAY_SECRET: data.putGateway.secret,
    PORT,
  });
  const printed = createInterface({ input: program.stdout })[Symbol.asyncIterator]();

  program.stdin.write(`${await (await world.person()).code("terminal")}\n`);
  expect((await printed.next()).value).toContain("now linked");
  program.stdin.write("Hello\n");
  await world.complete(await world.assistant.subscribe(op.ON_TURN).next(), "**Hi**");
  expect((await printed.next()).value).toBe("**Hi**");
  program.stdin.end();
  expect(await exited).toEqual([0, null]);
});
