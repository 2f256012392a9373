// The chat page's entry point.
import "../chat/styles/index.css";
import "./page.css";
import { mountPage } from "./page";

mountPage(document.body.appendChild(document.createElement("main")));
