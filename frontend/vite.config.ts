// Builds the pages into the Python package, and sets up the tests.
import { defineConfig } from "vitest/config";
import { precompress, widgetLoader } from "./scripts/plugins.js";

export default defineConfig({
  plugins: [widgetLoader(), precompress()],
  build: {
    outDir: "../planloom/web",
    emptyOutDir: true,
    // A strict content security policy refuses data: addresses.
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    modulePreload: {
      polyfill: false,
      // A script's hints would go into the head of the widget's host page, and point at the wrong server.
      resolveDependencies: (_, paths, { hostType }) => (hostType === "html" ? paths : []),
    },
    rollupOptions: {
      input: {
        chat: "chat/index.html",
        workspace: "app/workspace.html",
        editors: "app/editors.html",
        example: "example/index.html",
        widget: "src/widget/main.ts",
      },
      onwarn(warning, warn) {
        // React Flow's "use client" only means something to a server that renders React.
        if (warning.code !== "MODULE_LEVEL_DIRECTIVE") warn(warning);
      },
    },
  },
  test: { environment: "jsdom", setupFiles: "tests/setup.ts", maxWorkers: 1, testTimeout: 60_000 },
});
