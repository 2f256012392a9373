// A model's text can format itself, and can do nothing else.
import { render } from "@testing-library/react";
import { expect, test } from "vitest";
import { Markdown } from "../src/chat/Markdown";

function rendered(text: string): Element {
  return render(<Markdown text={text} />).container.firstElementChild as Element;
}

test.each([
  [
    "**a** *b* ~~c~~ `<d>&amp;`",
    "<p><strong>a</strong> <em>b</em> <del>c</del> <code>&lt;d&gt;&amp;amp;</code></p>",
  ],
  ["# Title", "<h3>Title</h3>"],
  ["3. a\n4. b", '<ol start="3"><li>a</li><li>b</li></ol>'],
  ["- [x] a\n  - b", "<ul><li>☑ a<ul><li>b</li></ul></li></ul>"],
  ["> a\nb", "<blockquote><p>a<br>b</p></blockquote>"],
  ["```\nunfinished <b>", "<pre>unfinished &lt;b&gt;</pre>"],
])("%j is formatted", (text, html) => {
  expect(rendered(text).innerHTML).toBe(html);
});

test("a table keeps its cells and alignment", () => {
  const cells = rendered("| a | b |\n|---|--:|\n| 1 | 2 |").querySelectorAll<HTMLElement>("th, td");
  expect([...cells].map((cell) => `${cell.tagName} ${cell.textContent}`)).toEqual([
    "TH a",
    "TH b",
    "TD 1",
    "TD 2",
  ]);
  expect(cells[3]?.dataset.align).toBe("right");
});

test.each([
  "<script>alert(1)</script>",
  "Look <img src=x onerror=alert(1)> here",
  '<a href="javascript:alert(1)">go</a>',
  "<style>* { display: none }</style>",
  "<!-- hidden -->",
])("%s stays text", (text) => {
  const output = rendered(text);
  expect(output.querySelector(":not(p)")).toBeNull();
  expect(output.textContent).toBe(text);
});

test.each([
  "javascript:alert(1)",
  "JaVaScRiPt:alert(1)",
  "java&#9;script&colon;alert(1)",
  "data:text/html,hi",
  "file:///notes.txt",
  "//example.test",
  "/admin/",
])("a link to %s is only its label", (address) => {
  expect(rendered(`[go](${address})`).innerHTML).toBe("<p>go</p>");
});

test.each(["https://example.test/?a=1&copy=2", "http://example.test/", "mailto:a@example.test"])(
  "a link to %s opens apart from the page",
  (address) => {
    const link = rendered(`[go](${address})`).querySelector("a");
    expect(link).toMatchObject({ href: address, target: "_blank", rel: expect.stringContaining("noopener") });
  },
);

test("an image becomes a link, so nothing is fetched", () => {
  const output = rendered("![chart](https://example.test/c.png)");
  expect(output.querySelector("img")).toBeNull();
  expect(output.querySelector("a")?.textContent).toBe("chart");
});

test("character references become characters, never markup", () => {
  const output = rendered("&lt;b&gt; &euro;5 &#65; R&D; &notes; \\*");
  expect(output.querySelector("b")).toBeNull();
  expect(output.textContent).toBe("<b> €5 A R&D; &notes; *");
});

test.each([100, 10_000])("text nested %d deep is still shown", (depth) => {
  const output = rendered(`${">".repeat(depth)} end`);
  expect(output.textContent).toContain("end");
  expect(output.querySelectorAll("blockquote").length).toBeLessThan(30);
});
