// The build's own steps: /widget.js, and a gzipped copy of each file for the server to send.
import { constants, gzipSync } from "node:zlib";

/** A plain script cannot be a module, so this one imports the modules, all at once. Its address never changes. */
export function widgetLoader() {
  return {
    name: "widget-loader",
    generateBundle(_, bundle) {
      const entry = Object.values(bundle).find(
        (file) => file.type === "chunk" && file.isEntry && file.name === "widget",
      );
      if (entry?.type !== "chunk") return this.error("The build has no entry named widget.");
      const paths = JSON.stringify([entry.fileName, ...entry.imports].map((name) => `./${name}`));
      const source = [
        "// Planloom's widget: defines <planloom-chat>.",
        `for (const path of ${paths})`,
        "  import(document.currentScript ? new URL(path, document.currentScript.src).href : path);\n",
      ].join("\n");
      this.emitFile({ type: "asset", fileName: "widget.js", source });
    },
  };
}

/** @returns {import("vite").Plugin} */
export function precompress() {
  return {
    name: "precompress",
    generateBundle: {
      order: "post",
      handler(_, bundle) {
        for (const file of Object.values(bundle).filter(({ fileName }) => /\.(js|css)$/.test(fileName))) {
          const content = file.type === "chunk" ? file.code : file.source;
          const source = gzipSync(content, { level: constants.Z_BEST_COMPRESSION });
          this.emitFile({ type: "asset", fileName: `${file.fileName}.gz`, source });
        }
      },
    },
  };
}
