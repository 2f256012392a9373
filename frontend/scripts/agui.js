// Drives the real AG-UI client for tests/protocols/test_agui.py: one run for each line of input.
import { createInterface } from "node:readline";
import { HttpAgent } from "@ag-ui/client";

const agents = new Map();
let warnings = [];
console.warn = (...words) => warnings.push(words.join(" "));
console.error = () => {};

for await (const line of createInterface({ input: process.stdin })) {
  const { url, secret, threadId, text, abortOn, ...parameters } = JSON.parse(line);
  const key = `${url} ${threadId}`;
  if (!agents.has(key)) {
    agents.set(key, new HttpAgent({ url, threadId, headers: { Authorization: `Bearer ${secret}` } }));
  }
  const agent = agents.get(key);
  if (text) agent.addMessage({ id: crypto.randomUUID(), role: "user", content: text });
  const events = [];
  warnings = [];
  const onEvent = ({ event }) => {
    events.push(event);
    if (abortOn && JSON.stringify(event).includes(abortOn)) agent.abortRun();
  };
  const error = await agent.runAgent(parameters, { onEvent }).then(
    () => null,
    (thrown) => thrown.message,
  );
  process.stdout.write(`${JSON.stringify({ events, error, warnings, messages: agent.messages })}\n`);
}
