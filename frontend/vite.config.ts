// Builds the pages into the Python package, and sets up the tests.
import { defineConfig } from "vitest/config";

export default defineConfig({
  build: {
    outDir: "../planloom/web",
    emptyOutDir: true,
    // A strict content security policy refuses data: addresses.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    rollupOptions: { input: { chat: "chat/index.html", workspace: "app/workspace.html" } },
  },
  test: { environment: "jsdom", setupFiles: "tests/setup.ts", maxWorkers: 1 },
});
