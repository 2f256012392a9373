// Hands a fetched file to the browser to save.
const KEPT_MS = 60_000;

export function saveAs(blob: Blob, name: string): void {
  // The address has this page's origin, so a cell's HTML file must never open as a document there.
  const href = URL.createObjectURL(new Blob([blob], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
}
