// The widget's entry point, which /widget.js loads.
import { PlanloomChat } from "./element";

// A page may well include the script twice.
if (!customElements.get("planloom-chat")) customElements.define("planloom-chat", PlanloomChat);
