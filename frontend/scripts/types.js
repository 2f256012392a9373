// Turns the JSON Schema on stdin into TypeScript types; with --check, only compares.
import { readFileSync, writeFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { compile } from "json-schema-to-typescript";

const TARGETS = { ServerFrame: "src/client/generated.ts", EditorShape: "src/editors/generated.ts" };

function fail(reason) {
  console.error(reason);
  process.exit(1);
}

async function readSchema() {
  try {
    return JSON.parse(process.stdin.isTTY ? "" : await text(process.stdin));
  } catch {
    fail("Expected a JSON Schema on stdin: pipe `planloom schema` into this command.");
  }
}

const schema = await readSchema();
const target = new URL(`../${TARGETS[schema.title]}`, import.meta.url);
for (const shape of Object.values(schema.$defs)) {
  // Pydantic gives each field a title, and each title would become a type alias.
  for (const field of Object.values(shape.properties ?? {})) delete field.title;
}
const types = await compile(schema, schema.title, {
  additionalProperties: false,
  ignoreMinAndMaxItems: true,
  bannerComment: "// The server's shapes. Do not edit: `planloom schema | npm run types` writes this file.",
  style: { printWidth: 110 },
});

if (!process.argv.includes("--check")) {
  writeFileSync(target, types);
} else if (readFileSync(target, "utf8") !== types) {
  fail(`${TARGETS[schema.title]} is stale: pipe the same schema into "npm --prefix frontend run types".`);
}
