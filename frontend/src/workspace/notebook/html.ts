// Rebuilds a cell's HTML as React elements from a short list of tags, so none of its markup reaches the page.
import { createElement, Fragment, type ReactNode } from "react";
import { link } from "../../chat/Markdown";

const names = (list: string) => new Set(list.split(" "));

const KEPT = names(
  "b blockquote caption code dd del details div dl dt em i ins kbd li mark ol p pre s small span strong sub summary sup table tbody tfoot thead tr u ul",
);
const DROPPED = names(
  "audio canvas embed iframe math noembed noframes noscript object script select style svg template textarea title video",
);
const ROWS_ONLY = names("table tbody tfoot thead tr");
const INLINE_IMAGE = /^data:image\/(png|jpeg|gif|webp|svg\+xml)[;,]/;
const MAX_DEPTH = 48;

/** Null when the output's plain text would serve better. */
export function renderHtml(html: string): ReactNode {
  if (!html) return null;
  // A template's content has no window: it runs no script and loads nothing.
  const { content: body } = Object.assign(document.createElement("template"), { innerHTML: html });
  // Widgets, such as scikit-learn's diagram of a model, make no sense without their own styles.
  if (body.querySelector("input + label")) return null;
  for (const element of body.querySelectorAll([...DROPPED].join())) element.remove();
  if (!body.textContent.trim() && !body.querySelector("img, table")) return null;
  return children(body, 0);
}

function children(parent: ParentNode, depth: number): ReactNode {
  const nodes = ROWS_ONLY.has(parent.nodeName.toLowerCase()) ? parent.children : parent.childNodes;
  // A list as one child would need keys, and spreading a long one would overflow the stack.
  return Array.from(nodes, (node, key) => createElement(Fragment, { key }, rebuild(node, depth + 1)));
}

function rebuild(node: Node, depth: number): ReactNode {
  if (node instanceof Text) return node.data;
  // A form's fields can shadow its own properties, so nothing is read from one.
  if (!(node instanceof HTMLElement) || node instanceof HTMLFormElement) return null;
  if (depth > MAX_DEPTH) return node.textContent;
  if (node instanceof HTMLImageElement) {
    const src = node.getAttribute("src") ?? "";
    return INLINE_IMAGE.test(src)
      ? createElement("img", { src, alt: node.alt })
      : node.alt || "[remote image]";
  }
  const tag = node.localName;
  if (tag === "br" || tag === "hr") return createElement(tag);
  const inside = children(node, depth);
  if (node instanceof HTMLTableCellElement) {
    return createElement(tag, { colSpan: node.colSpan, rowSpan: node.rowSpan }, inside);
  }
  if (tag === "a") return link(node.getAttribute("href") ?? "", inside);
  // The page's own headings take the first levels.
  if (/^h[1-6]$/.test(tag)) return createElement("h4", null, inside);
  return KEPT.has(tag) ? createElement(tag, null, inside) : inside;
}
