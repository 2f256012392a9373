// Shows the agent's repair of a cell as a unified diff.
import { createElement } from "react";

const TAGS: Record<string, string> = { "+": "ins", "-": "del" };

export function Diff({ diff }: { diff: string }) {
  const lines = diff
    .trimEnd()
    .split("\n")
    .map((line) => {
      const heading = /^(---|\+\+\+)( |$)/.test(line);
      return createElement((!heading && TAGS[line.charAt(0)]) || "span", null, `${line}\n`);
    });
  return (
    <details className="ws-diff" data-testid="diff" open>
      <summary>The agent’s repair</summary>
      {createElement("pre", { className: "ws-code" }, ...lines)}
    </details>
  );
}
