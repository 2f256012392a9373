// What a cell's output may and may not put in the page.
import { render, screen } from "@testing-library/react";
import { expect, test } from "vitest";
import { Output } from "../src/workspace/notebook/Output";

function show(output: unknown) {
  render(<Output output={output} />);
  return screen.getByTestId("output");
}

const display = (data: object) => show({ output_type: "display_data", data });

test.each([
  "<script>alert(1)</script>",
  "<style>body { display: none }</style>",
  '<link rel="stylesheet" href="https://far.test/a.css">',
  '<meta http-equiv="refresh" content="0;url=https://far.test"><base href="https://far.test">',
  '<iframe srcdoc="<script>alert(1)</script>"></iframe>',
  '<object data="https://far.test"></object><embed src="https://far.test">',
  '<svg onload="alert(1)"><image href="https://far.test/a"/></svg>',
  "<math><mtext><table><mglyph><style><img src=x onerror=alert(1)>",
  '<video poster="https://far.test/a"><source src="https://far.test/b"></video>',
  '<form action="/accounts/logout/"><input name="childNodes"><button>Go</button></form>',
  '<a href="javascript:alert(1)"></a><a href="/accounts/logout/"></a>',
  '<img src="https://far.test/a" alt=" " srcset="https://far.test/b" onerror="alert(1)" name="body">',
])("nothing is left of %s", (html) => {
  const shown = display({ "text/html": `<p>kept</p>${html}` }).querySelector(".ws-html");
  expect(shown?.innerHTML.trim()).toBe("<p>kept</p>");
});

test("a kept element loses its handlers, styles and names", () => {
  const html =
    '<div id="a" class="ws-top" style="position:fixed" onclick="alert(1)" data-testid="cell">x</div>';
  expect(display({ "text/html": html }).querySelector(".ws-html")?.innerHTML).toBe("<div>x</div>");
});

test("a table keeps its shape, and escaped markup in it stays text", () => {
  display({
    "text/html": ["<table>\n<tr>", '<th colspan="2">a</th></tr><tr><td>&lt;b&gt;</td></tr></table>'],
  });
  expect(screen.getByRole<HTMLTableCellElement>("columnheader").colSpan).toBe(2);
  expect(screen.getByRole("cell").textContent).toBe("<b>");
});

test("HTML that needs script gives way to the plain text", () => {
  const shown = display({ "text/html": "<div></div><script>draw()</script>", "text/plain": "<Figure>" });
  expect(shown.innerHTML).toBe("<pre>&lt;Figure&gt;</pre>");
});

test("an SVG is only ever an image", () => {
  const shown = display({ "image/svg+xml": "<svg><script>alert(1)</script>\ud800</svg>" });
  expect([...shown.querySelectorAll("*")].map(({ localName }) => localName)).toEqual(["img"]);
  expect(screen.getByRole("img").getAttribute("src")).toMatch(/^data:image\/svg\+xml;charset=utf-8,%3Csvg/);
});

test("a picture is described by its plain text", () => {
  display({ "image/png": "AAAA\n", "text/plain": "A chart" });
  expect(screen.getByRole("img", { name: "A chart" }).getAttribute("src")).toBe("data:image/png;base64,AAAA");
});

test("terminal colours and redrawn lines are removed", () => {
  const shown = show({ output_type: "error", traceback: ["\x1b[0;31mKeyError\x1b[0m: <b>", "10%\r100%\r"] });
  expect(shown.textContent).toBe("KeyError: <b>\n100%");
});

test.each([null, 7, { data: null }, { data: { "text/plain": {}, "application/javascript": "alert(1)" } }])(
  "the unusable output %j is said to be so",
  (output) => expect(show(output).textContent).toBe("This output cannot be shown here."),
);
