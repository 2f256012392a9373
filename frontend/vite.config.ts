// Builds the pages into the Python package, and sets up the tests.
import { defineConfig } from "vitest/config";

export default defineConfig({
  build: {
    outDir: "../planloom/web",
    emptyOutDir: true,
    // A strict content security policy refuses data: addresses.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    rollupOptions: {
      input: { chat: "chat/index.html", workspace: "app/workspace.html", editors: "app/editors.html" },
      onwarn(warning, warn) {
        // React Flow's "use client" only means something to a server that renders React.
        if (warning.code !== "MODULE_LEVEL_DIRECTIVE") warn(warning);
      },
    },
  },
  test: { environment: "jsdom", setupFiles: "tests/setup.ts", maxWorkers: 1 },
});
