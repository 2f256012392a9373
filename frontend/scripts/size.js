// Fails when the built chat outgrows what a host page should have to download.
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

// React 19.3 and marked 18 would add 21 KB between them, which is why package.json holds both back.
const BUDGET_BYTES = 100_000;

const web = new URL("../../planloom/web/", import.meta.url);
// The chat loads nothing on demand, so its page names every asset that it needs.
const assets = readFileSync(new URL("chat/index.html", web), "utf8").match(/assets\/[^"]+/g);
const sizes = assets.map((path) => gzipSync(readFileSync(new URL(path, web))).length);
const total = sizes.reduce((sum, size) => sum + size, 0);

console.log(`The chat takes ${total} of its ${BUDGET_BYTES} gzipped bytes.`);
if (total > BUDGET_BYTES) process.exit(1);
