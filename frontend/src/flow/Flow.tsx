// The flow chart with its styles linked, for a page of our own.
import "./flow.css";

export { Flow, type FlowNode } from "./Graph";
