import { setTimeout } from "node:timers/promises";
import type { Attachment, NewFile, Turn, TurnContext } from "../client/index.ts";
import { oneLine } from "../util/text.ts";
import { ASKS_FOR_DEPLOY, deployWithApproval } from "./approval.ts";
import { ASKS_FOR_LONG_WORK, workLong } from "./long-work.ts";
import { barChart, onePagePdf } from "./sample-files.ts";

const WORD_GAP_MS = 25;
const ASKS_FOR_CHART = /\b(chart|diagramm)\b/i;
const BUILDS_BY_DAY = { Monday: 12, Tuesday: 19, Wednesday: 15, Thursday: 23, Friday: 9 };

/** The demo's assistant. It has no model: it says what it was told, and where its answer will go. */
export async function* answerByScript(turn: Turn, context: TurnContext): AsyncGenerator<string> {
  const { signal, callReplyTool } = context;
  const heard = oneLine(turn.messages.map((message) => message.text).join(" "), 120);
  if (!turn.replyTool && ASKS_FOR_LONG_WORK.test(heard)) return yield await workLong(context);
  if (!turn.replyTool && ASKS_FOR_DEPLOY.test(heard)) return yield await deployWithApproval(context);
  const sentences = [
    `**Scripted assistant${turn.thread.assistant ? `, as ${turn.thread.assistant.label}` : ""}.** You wrote: “${heard}”`,
  ];
  for (const file of context.files) sentences.push(await describeFile(file, context));
  const files = context.files.length > 0 || ASKS_FOR_CHART.test(heard) ? sampleFiles() : [];
  if (files.length > 0) sentences.push("Here are a chart and a PDF of mine.");
  if (turn.replyTool) {
    await callReplyTool("Scripted assistant: your message has arrived.", files);
    sentences.push(
      `This channel is in tool mode, so this text stays here. I answered the sender with \`${turn.replyTool}\`.`,
    );
  } else {
    for (const file of files) await context.attach(file);
    sentences.push(
      "This answer goes to every channel that is on in this thread's push panel.",
      "Write “deploy” to be asked for approval, “run the checks” to see a long turn, or “chart” to get files.",
    );
    if (!turn.thread.assistant)
      sentences.push(
        "Or try “roll back”, “fire an alert”, “play Claude”, “make a mistake”, “take it back” or “send alerts”.",
      );
  }
  for (const word of sentences.join("\n\n").split(/(?<= )/)) {
    await setTimeout(WORD_GAP_MS, undefined, { signal });
    yield word;
  }
}

async function describeFile(file: Attachment, { readFile }: TurnContext): Promise<string> {
  const name = `“${oneLine(file.name, 60)}”`;
  if (file.state !== "READY") return `I did not get ${name}. ${file.sentence}`;
  const { byteLength } = await (await readFile(file)).arrayBuffer();
  const what = file.width ? `a picture of ${file.width} × ${file.height} pixels` : file.contentType;
  return `I read the ${byteLength} bytes of ${name}: ${what}.`;
}

function sampleFiles(): NewFile[] {
  const lines = Object.entries(BUILDS_BY_DAY).map(([day, builds]) => `${day}: ${builds}`);
  return [
    { name: "builds.png", content: barChart(Object.values(BUILDS_BY_DAY)) },
    { name: "builds.pdf", content: onePagePdf(["Builds in a sample week", ...lines]) },
  ];
}
