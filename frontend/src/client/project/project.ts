// One project: its notebook and plans as last heard of, and the calls that change it.
import type { Answer, Credentials, Manner } from "../api";
import type { NotebookView, PlanView, ServerFrame } from "../generated";
import { Store } from "../store";
import { withPlan } from "../transcript";
import type { ChatEntry } from "./chat";
import type { Session } from "./session";

export const PROJECT_FILE_LIMIT_MB = 50;

export interface ProjectFile {
  path: string;
  size: number;
}

export type Scope = { scope: "all" } | { scope: "one" | "from"; cell: string };

interface ProjectState {
  notebook: NotebookView;
  plans: PlanView[];
  /** A chat's snapshot has come, so `plans` is whole. */
  heard: boolean;
}

export class Project {
  readonly session: Session;
  readonly store: Store<ProjectState>;
  readonly id: string;

  static async open(session: Session, id: string): Promise<Answer<Project>> {
    const answer = await session.call<NotebookView>(`/projects/${encodeURIComponent(id)}`);
    return answer.problem ? answer : { value: new Project(session, answer.value) };
  }

  private constructor(session: Session, notebook: NotebookView) {
    this.session = session;
    this.id = notebook.id;
    this.store = new Store<ProjectState>({ notebook, plans: [], heard: false });
  }

  receive(frame: ServerFrame): void {
    const state = this.store.get();
    if (frame.type === "notebook") this.#accept(frame.notebook);
    if (frame.type === "plan") this.store.update(withPlan(state, frame.plan));
    if (frame.type === "snapshot") {
      this.store.update({ ...frame.plans.reduce<ProjectState>(withPlan, state), heard: true });
    }
  }

  async refresh(): Promise<void> {
    const answer = await this.#call<NotebookView>("");
    if (!answer.problem) this.#accept(answer.value);
  }

  chats() {
    return this.session.list<ChatEntry>(`/projects/${this.id}/conversations`);
  }

  startChat(agent: string) {
    return this.session.call<Credentials>("/conversations", { agent, project: this.id });
  }

  addCell(type: "code" | "markdown", after: string | null) {
    return this.#change<{ id: string }>("/cells", { type, source: "", after });
  }

  editCell(cell: string, edit: { source: string; edits: number }) {
    return this.#change(`/cells/${encodeURIComponent(cell)}`, edit, "PATCH");
  }

  deleteCell(cell: string) {
    return this.#change(`/cells/${encodeURIComponent(cell)}`, undefined, "DELETE");
  }

  run(scope: Scope) {
    return this.#change("/run", scope);
  }

  interrupt() {
    return this.#change("/interrupt", {});
  }

  restart() {
    return this.#change("/restart", {});
  }

  outputs(run: string) {
    return this.#call<{ outputs: unknown[]; final: boolean }>(`/outputs/${encodeURIComponent(run)}`);
  }

  exportNotebook() {
    return this.#call<Blob>("/notebook", undefined, { download: true });
  }

  importNotebook(file: File) {
    return this.#change("/notebook", file, "PUT");
  }

  files() {
    return this.session.list<ProjectFile>(`/projects/${this.id}/files`);
  }

  async upload(file: File): Promise<Answer<object>> {
    // A server that cuts off a large body looks like an outage to fetch, so its 413 may never be seen.
    if (file.size > PROJECT_FILE_LIMIT_MB * 2 ** 20) {
      return { problem: { status: 413, detail: `A file may be at most ${PROJECT_FILE_LIMIT_MB} MB.` } };
    }
    return this.#call(filePath(file.name), file, { method: "PUT" });
  }

  download(path: string) {
    return this.#call<Blob>(filePath(path), undefined, { download: true });
  }

  deleteFile(path: string) {
    return this.#call<object>(filePath(path), undefined, { method: "DELETE" });
  }

  #call<T>(path: string, body?: object, manner?: Manner) {
    return this.session.call<T>(`/projects/${this.id}${path}`, body, manner);
  }

  /** Resolves once the store shows the change, whether or not the socket is up. */
  async #change<T extends object>(path: string, body?: object, method?: Manner["method"]) {
    const answer = await this.#call<T>(path, body, { method });
    if (answer.problem) return answer;
    if (isNotebook(answer.value)) this.#accept(answer.value);
    else await this.refresh();
    return answer;
  }

  #accept(notebook: NotebookView): void {
    if (notebook.version > this.store.get().notebook.version) this.store.update({ notebook });
  }
}

function isNotebook(value: object): value is NotebookView {
  return "cells" in value;
}

function filePath(path: string): string {
  return `/files/${path.split("/").map(encodeURIComponent).join("/")}`;
}
