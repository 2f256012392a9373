// The little behaviour that the server's pages need, asked for by data attributes.

document.addEventListener("submit", (event) => {
  const { confirm: question, busy } = event.target.dataset;
  if (question && !confirm(question)) event.preventDefault();
  else if (busy && event.submitter) Object.assign(event.submitter, { textContent: busy, disabled: true });
});

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-copy]");
  if (!button) return;
  const source = document.getElementById(button.dataset.copy);
  getSelection().selectAllChildren(source);
  try {
    await navigator.clipboard.writeText(source.textContent);
    button.textContent = "Copied";
  } catch {
    // There is no clipboard over plain HTTP.
    button.textContent = "Selected: now copy it";
  }
});

// An element with data-poll is replaced by what that address answers, and the page is reloaded once that is empty.
async function poll() {
  const waiting = document.querySelector("[data-poll]");
  if (!waiting) return;
  try {
    const answer = await fetch(waiting.dataset.poll);
    const html = await answer.text();
    if (answer.redirected || (answer.ok && !html)) return location.reload();
    if (answer.ok) waiting.outerHTML = html;
  } catch {
    // The server may be restarting.
  }
  setTimeout(poll, 1500);
}

document.addEventListener("DOMContentLoaded", poll);

document.addEventListener("change", ({ target }) => {
  if (!target.dataset.ticks) return;
  for (const box of document.getElementsByName(target.dataset.ticks)) box.checked = target.checked;
});
