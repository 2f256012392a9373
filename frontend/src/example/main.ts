// Puts the widget on the example page, and shows the markup that does the same elsewhere.
import "./example.css";

const chat = document.createElement("planloom-chat");
const form = document.querySelector("form") as HTMLFormElement;
const snippet = document.querySelector("pre") as HTMLElement;

function show() {
  const address = new URLSearchParams(location.hash.slice(1));
  const chosen = new FormData(form);
  const attributes = {
    "client-key": address.get("key"),
    agent: address.get("agent"),
    theme: chosen.get("theme"),
    lang: chosen.get("lang"),
  };
  for (const [name, value] of Object.entries(attributes)) {
    if (value) chat.setAttribute(name, String(value));
    else chat.removeAttribute(name);
  }
  chat.toggleAttribute("launcher", chosen.get("place") === "launcher");
  const element = chat.outerHTML.replace(' open=""', "").replace('launcher=""', "launcher");
  snippet.textContent = `<script src="${location.origin}/widget.js" defer></script>\n\n${element}`;
}

show();
document.querySelector("main")?.append(chat);
form.addEventListener("change", show);
addEventListener("hashchange", show);
