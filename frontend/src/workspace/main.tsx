// The workspace page's entry point.
import "../chat/styles/index.css";
import "../page/page.css";
import "./styles/index.css";
import { createRoot } from "react-dom/client";
import { Workspace } from "./Workspace";

createRoot(document.body.appendChild(document.createElement("main"))).render(<Workspace />);
