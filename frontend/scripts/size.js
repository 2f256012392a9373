// Fails when the built chat outgrows what a host page should have to download.
import { readdirSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

// React 19.3 and marked 18 would add 21 KB between them, which is why package.json holds both back.
const BUDGET_BYTES = 100_000;

const assets = new URL("../../planloom/web/assets/", import.meta.url);
const sizes = readdirSync(assets).map((name) => gzipSync(readFileSync(new URL(name, assets))).length);
const total = sizes.reduce((sum, size) => sum + size, 0);

console.log(`The chat takes ${total} of its ${BUDGET_BYTES} gzipped bytes.`);
if (total > BUDGET_BYTES) process.exit(1);
