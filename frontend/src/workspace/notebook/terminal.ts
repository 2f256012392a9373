// Turns what a program wrote for a terminal into plain text.
// biome-ignore lint/suspicious/noControlCharactersInRegex: escape sequences are what it removes.
const ESCAPES = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|[@-_])?/g;

export function plain(written: string): string {
  const lines = written.replace(ESCAPES, "").split("\n");
  // A progress bar redraws its line after a carriage return, and only its last state is worth showing.
  return lines.map((line) => line.split("\r").findLast(Boolean) ?? "").join("\n");
}
