// Renders a model's Markdown as React elements, so that no text is ever parsed as HTML.
import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { createElement, Fragment, memo, type ReactNode } from "react";

const LINK_PROTOCOLS = ["http:", "https:", "mailto:"];
const MAX_DEPTH = 24;

export const Markdown = memo(function Markdown({ text }: { text: string }) {
  return <div className="pl-markdown">{parse(text)}</div>;
});

function parse(text: string): ReactNode {
  try {
    return render(Lexer.lex(text, { gfm: true, breaks: true }), 0);
  } catch {
    // A model stuck in a loop can nest deeply enough to overflow the lexer's stack.
    return <p className="pl-plain">{text}</p>;
  }
}

function render(tokens: Token[], depth: number): ReactNode {
  const nodes = tokens.map((token) =>
    depth > MAX_DEPTH ? token.raw : node(token as MarkedToken, depth + 1),
  );
  return createElement(Fragment, null, ...nodes);
}

function node(token: MarkedToken, depth: number): ReactNode {
  switch (token.type) {
    case "space":
    case "def":
      return null;
    case "paragraph":
      return <p>{render(token.tokens, depth)}</p>;
    case "heading":
      // The page's own headings take the first two levels.
      return createElement(`h${Math.min(token.depth + 2, 6)}`, null, render(token.tokens, depth));
    case "blockquote":
    case "strong":
    case "em":
    case "del":
      return createElement(token.type, null, render(token.tokens, depth));
    case "br":
    case "hr":
      return createElement(token.type);
    case "list":
      if (!token.ordered) return <ul>{render(token.items, depth)}</ul>;
      return <ol start={Number(token.start)}>{render(token.items, depth)}</ol>;
    case "list_item":
      return <li>{render(token.tokens, depth)}</li>;
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "code":
      return <pre>{token.text}</pre>;
    case "codespan":
      return <code>{token.text}</code>;
    case "table":
      return table(token, depth);
    case "link":
      return link(token.href, render(token.tokens, depth));
    case "image":
      // Fetching an image would hand its address, and anything a prompt hid in it, to a stranger.
      return link(token.href, decode(token.text) || token.href);
    case "text":
      return token.tokens ? render(token.tokens, depth) : decode(token.text);
    case "escape":
      return token.text;
    case "html":
      return token.block ? <p className="pl-plain">{token.text.trimEnd()}</p> : token.text;
  }
}

function table({ header, rows }: Tokens.Table, depth: number): ReactNode {
  const cell = ({ header, align, tokens }: Tokens.TableCell) =>
    createElement(header ? "th" : "td", { "data-align": align }, render(tokens, depth));
  const row = (cells: Tokens.TableCell[]) => createElement("tr", null, ...cells.map(cell));
  return (
    <div className="pl-table">
      <table>
        <thead>{row(header)}</thead>
        {createElement("tbody", null, ...rows.map(row))}
      </table>
    </div>
  );
}

export function link(address: string, label: ReactNode): ReactNode {
  const href = safeAddress(decode(address));
  if (!href) return label;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer nofollow">
      {label}
    </a>
  );
}

function safeAddress(address: string): string | null {
  try {
    const { protocol, href } = new URL(address);
    return LINK_PROTOCOLS.includes(protocol) ? href : null;
  } catch {
    return null;
  }
}

// A page that demands Trusted Types forbids the parser, so the references that models write most do without it.
const USUAL = new Map(
  Object.entries({ "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#39;": "'", "&nbsp;": "\u00a0" }),
);

// The lexer leaves character references alone. The parser is given one reference at a time, never markup.
function decode(text: string): string {
  return text.replace(/&#?\w+;/g, (reference) => {
    const usual = USUAL.get(reference);
    if (usual) return usual;
    const { textContent } = new DOMParser().parseFromString(`<body>${reference}`, "text/html").body;
    // For old pages' sake, the parser would turn the start of "&notes;" into a sign.
    return /\w;$/.test(textContent) ? reference : textContent;
  });
}
