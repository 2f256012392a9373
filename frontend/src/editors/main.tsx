// The entry point of the admin site's editors. The page says which one it wants, and holds its data.
import "../chat/styles/index.css";
import "./editors.css";
import { createRoot } from "react-dom/client";
import { AgentEditor } from "./agent/AgentEditor";
import { StorylineEditor } from "./storyline/StorylineEditor";

// Unfold takes every file input without this mark for its own widget, and writes into the nearest text field.
Object.assign(HTMLInputElement.prototype, { hasChangeListener: true });

const container = document.getElementById("editor");
const page = JSON.parse(document.getElementById("editor-page")?.textContent ?? "null");

if (container) {
  const Editor = container.dataset.editor === "agent" ? AgentEditor : StorylineEditor;
  createRoot(container).render(<Editor page={page} />);
}
