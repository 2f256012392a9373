// Turns the JSON Schema on stdin into the client's types; with --check, only compares.
import { readFileSync, writeFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { compile } from "json-schema-to-typescript";

const target = new URL("../src/client/generated.ts", import.meta.url);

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
for (const shape of Object.values(schema.$defs)) {
  // Pydantic gives each field a title, and each title would become a type alias.
  for (const field of Object.values(shape.properties ?? {})) delete field.title;
}
const types = await compile(schema, schema.title, {
  additionalProperties: false,
  bannerComment: "// The server's shapes. Do not edit: `planloom schema | npm run types` writes this file.",
  style: { printWidth: 110 },
});

if (!process.argv.includes("--check")) {
  writeFileSync(target, types);
} else if (readFileSync(target, "utf8") !== types) {
  fail("src/client/generated.ts is stale: run `planloom schema | npm --prefix frontend run types`.");
}
