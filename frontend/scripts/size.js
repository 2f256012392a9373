// Fails when the built widget or chat page outgrows what a visitor should have to download.
import { readFileSync, statSync } from "node:fs";

// React 19.3 and marked 18 would add 21 KB between them, which is why package.json holds both back.
const BUDGET_BYTES = 100_000;

const web = new URL("../../planloom/web/", import.meta.url);

// Each of these names every asset that it needs at once. Only the flow chart comes later.
for (const entry of ["widget.js", "chat/index.html"]) {
  const text = readFileSync(new URL(entry, web), "utf8");
  const sizes = text
    .match(/assets\/[^"]+\.(js|css)/g)
    .map((path) => statSync(new URL(`${path}.gz`, web)).size);
  const total = sizes.reduce((sum, size) => sum + size, text.length);
  console.log(`${entry} takes ${total} of its ${BUDGET_BYTES} gzipped bytes.`);
  if (total > BUDGET_BYTES) process.exitCode = 1;
}
