// One of a project's chats: follows its socket, sends its messages and acts on plans in its name.
import type { Agent, Answer, Credentials, Intent, PlanAction } from "../api";
import type { PlanView } from "../generated";
import { Outbox } from "../outbox";
import { Pass } from "../pass";
import { receive } from "../receive";
import { follow } from "../socket";
import type { ChatState } from "../state";
import { Store } from "../store";
import { EMPTY_TRANSCRIPT, lastSeq } from "../transcript";
import type { Project } from "./project";

export interface ChatEntry {
  id: string;
  agent: string;
  user: string | null;
  title: string | null;
}

export class ProjectChat {
  readonly id: string;
  readonly store: Store<ChatState>;
  readonly outbox: Outbox;
  readonly #project: Project;
  readonly #pass: Pass;
  readonly #life = new AbortController();

  constructor(project: Project, id: string, agent: Agent) {
    const { session } = project;
    this.id = id;
    this.#project = project;
    this.#pass = new Pass(() => session.call<Credentials>(`/conversations/${id}/token`, {}));
    this.store = new Store<ChatState>({
      agent: { status: "ready", agent },
      connection: "connecting",
      resuming: true,
      transcript: EMPTY_TRANSCRIPT,
      outbox: [],
      notice: null,
    });
    this.outbox = new Outbox(
      {
        signal: this.#life.signal,
        deliver: ({ text, clientId, intent }) =>
          this.#pass.use((token) =>
            session.api.sendMessage({ id, token }, { text, client_id: clientId, ...intent }),
          ),
        onChange: (outbox) => this.store.update({ outbox }),
      },
      [],
    );
    void follow({
      url: session.api.socketUrl(id),
      pass: this.#pass,
      signal: this.#life.signal,
      after: () => lastSeq(this.store.get().transcript),
      onFrame: (frame) => {
        project.receive(frame);
        receive(frame, this.store, this.outbox);
      },
      onDropped: () => this.store.update({ connection: "reconnecting" }),
      onRefused: (problem) =>
        this.store.update({ connection: "idle", agent: { status: "refused", problem } }),
    });
  }

  send(text: string, intent: Intent): void {
    this.dismissNotice();
    this.outbox.add(text, intent);
  }

  async cancelTurn(): Promise<void> {
    const { api } = this.#project.session;
    const { problem } = await this.#pass.use((token) => api.cancelTurn({ id: this.id, token }));
    // 409 means that the work had already ended, which is what the person asked for.
    if (problem && problem.status !== 409) this.store.update({ notice: { kind: "stop_failed" } });
  }

  act(plan: PlanView, action: PlanAction, text?: string) {
    const { api } = this.#project.session;
    return this.#changePlan((token) => api.actOnPlan(token, plan, action, text));
  }

  note({ id, revision }: PlanView, step: string, text: string) {
    const { api } = this.#project.session;
    return this.#changePlan((token) =>
      api.call(token, `/plans/${id}/notes`, { step, text, revision }, { method: "PUT" }),
    );
  }

  dismissNotice(): void {
    this.store.update({ notice: null });
  }

  close(): void {
    this.#life.abort();
  }

  async #changePlan(call: (token: string) => Promise<Answer<PlanView>>) {
    const answer = await this.#pass.use(call);
    if (!answer.problem) this.#project.receive({ type: "plan", plan: answer.value });
    return answer;
  }
}
