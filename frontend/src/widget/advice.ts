// Tells a page's developer what to do when the chat cannot start.
import type { AgentState, Problem } from "../client";
import { SERVER, type Setup } from "./setup";

export interface Fault {
  code: string;
  advice: string;
}

export function adviceOn(state: AgentState, setup: Setup): Fault | undefined {
  if (state.status === "unreachable") {
    const sources = `${SERVER} and ${SERVER.replace(/^http/, "ws")}`;
    return {
      code: "unreachable",
      advice: `No answer yet. Check that the page's connect-src allows ${sources}.`,
    };
  }
  if (state.status !== "refused") return undefined;
  return { code: state.problem.code ?? "refused", advice: remedy(state.problem, setup) };
}

function remedy({ code, status, detail }: Problem, { agent, tokenUrl, getToken }: Setup): string {
  const source = getToken ? "getToken" : tokenUrl;
  if (code === "no_token")
    return `${source} must give the id and token of POST /api/v1/conversations, as JSON.`;
  if (code === "origin_refused")
    return `Make a client key that allows ${location.origin}, at ${SERVER}/admin/keys/.`;
  if (status === 404) return `Check agent="${agent}" against the agents' slugs at ${SERVER}/admin/.`;
  if (status !== 401) return detail ?? `${SERVER} answered ${status}.`;
  return source
    ? `${source} must give a new token, issued by ${SERVER}.`
    : `client-key is wrong or revoked. Make a client key at ${SERVER}/admin/keys/.`;
}
