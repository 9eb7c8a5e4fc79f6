// Records the streams beside this file from the real AI SDK (6.0.347), with a scripted model.
// In a folder with `npm install ai zod`: node record.mjs
import { writeFileSync } from "node:fs";
import { stepCountIs, streamText, tool } from "ai";
import { MockLanguageModelV3, convertArrayToReadableStream } from "ai/test";
import { z } from "zod";

const usage = { inputTokens: { total: 40 }, outputTokens: { total: 5 } };
const say = (...deltas) => [
  { type: "text-start", id: "t" },
  ...deltas.map((delta) => ({ type: "text-delta", id: "t", delta })),
  { type: "text-end", id: "t" },
];
const finish = (unified) => ({ type: "finish", finishReason: { unified }, usage });
const call = { type: "tool-call", toolCallId: "c1", toolName: "search", input: '{"query":"ferry"}' };
const hits = [
  { name: "The ferry leaves at nine.", similarity: 0.91 },
  { name: "Bicycles travel free.", similarity: 0.55 },
];

async function record(name, { steps = 3, aborts = false, needsApproval = false }) {
  const replies = [[...say("Let me look."), call, finish("tool-calls")], [...say("At ", "nine."), finish("stop")]];
  const control = new AbortController();
  const execute = async () => (aborts && control.abort(), hits);
  const result = streamText({
    model: new MockLanguageModelV3({ doStream: async () => ({ stream: convertArrayToReadableStream(replies.shift()) }) }),
    prompt: "When does the ferry leave?",
    tools: { search: tool({ inputSchema: z.object({ query: z.string() }), needsApproval, execute }) },
    stopWhen: stepCountIs(steps),
    abortSignal: control.signal,
  });
  const messageMetadata = ({ part }) => (part.type === "finish" ? { totalUsage: part.totalUsage } : undefined);
  writeFileSync(`${name}.sse`, await result.toUIMessageStreamResponse({ messageMetadata }).text());
}

await record("answered", {});
await record("one-step", { steps: 1 });
await record("aborted", { aborts: true });
await record("approval", { needsApproval: true });
