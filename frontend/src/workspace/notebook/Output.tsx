// Renders one nbformat output. Cells and imported files are untrusted, so no field is taken for granted.
import type { ReactNode } from "react";
import { Markdown } from "../../chat/Markdown";
import { renderHtml } from "./html";
import { plain } from "./terminal";

export function Output({ output }: { output: unknown }) {
  const fields = record(output);
  const kind = fields.output_type === "stream" ? fields.name : fields.output_type;
  return (
    <div className="ws-output" data-testid="output" data-kind={text(kind)}>
      {content(fields)}
    </div>
  );
}

function content(fields: Record<string, unknown>): ReactNode {
  switch (fields.output_type) {
    case "stream":
      return <pre>{plain(text(fields.text))}</pre>;
    case "error":
      return (
        <pre>{plain(text(fields.traceback, "\n") || `${text(fields.ename)}: ${text(fields.evalue)}`)}</pre>
      );
    default:
      return richest(record(fields.data));
  }
}

function richest(data: Record<string, unknown>): ReactNode {
  const description = plain(text(data["text/plain"]));
  const src = imageAddress(data);
  if (src) return <img src={src} alt={description || "Image made by the cell"} />;
  const html = renderHtml(text(data["text/html"]));
  if (html) return <div className="ws-html">{html}</div>;
  const markdown = text(data["text/markdown"]);
  if (markdown) return <Markdown text={markdown} />;
  return description ? (
    <pre>{description}</pre>
  ) : (
    <p className="ws-muted">This output cannot be shown here.</p>
  );
}

// A data: address has no origin, so an SVG's script gains nothing even if it is opened in its own tab.
function imageAddress(data: Record<string, unknown>): string | null {
  for (const type of ["image/png", "image/jpeg"]) {
    const encoded = text(data[type]).replace(/\s/g, "");
    if (encoded) return `data:${type};base64,${encoded}`;
  }
  // encodeURIComponent throws on half a surrogate pair.
  const svg = text(data["image/svg+xml"]).replace(/\p{Surrogate}/gu, "\uFFFD");
  return svg ? `data:image/svg+xml;charset=utf-8,${encodeURIComponent(svg)}` : null;
}

function record(value: unknown): Record<string, unknown> {
  return typeof value === "object" && value !== null ? { ...value } : {};
}

/** nbformat writes a text either whole or as a list of lines. */
function text(value: unknown, separator = ""): string {
  return [value]
    .flat()
    .filter((part) => typeof part === "string")
    .join(separator);
}
