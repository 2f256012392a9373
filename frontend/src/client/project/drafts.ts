// Holds what the person has typed into cells until the server has it.
import type { Problem } from "../api";
import type { CellView } from "../generated";
import { Store } from "../store";
import type { Project } from "./project";

interface Draft {
  source: string;
  /** The cell's count of edits when the person began, by which the server tells a conflict. */
  edits: number;
  problem?: Problem;
}

export class Drafts {
  readonly store = new Store<Record<string, Draft | undefined>>({});
  readonly #project: Project;
  #saving: Promise<unknown> = Promise.resolve();

  constructor(project: Project) {
    this.#project = project;
  }

  get unsaved(): boolean {
    return this.#cells().some(({ id }) => this.store.get()[id]);
  }

  write({ id, edits }: CellView, source: string): void {
    this.store.update({ [id]: { edits, ...this.store.get()[id], source } });
  }

  drop(cell: string): void {
    this.store.update({ [cell]: undefined });
  }

  /** Saves the draft over someone else's change. */
  overwrite({ id, edits }: CellView): Promise<boolean> {
    const draft = this.store.get()[id];
    if (draft) this.store.update({ [id]: { source: draft.source, edits } });
    return this.save(id);
  }

  /** Saves one cell's draft, or every draft, and says whether that worked. */
  save(cell?: string): Promise<boolean> {
    // Leaving a cell and pressing Run both save it; side by side, the second would conflict with the first.
    const saved = this.#saving.then(async () => {
      let whole = true;
      for (const { id } of this.#cells()) if (!cell || id === cell) whole = (await this.#send(id)) && whole;
      return whole;
    });
    this.#saving = saved;
    return saved;
  }

  async #send(cell: string): Promise<boolean> {
    const sent = this.store.get()[cell];
    if (!sent) return true;
    if (sent.source === this.#find(cell)?.source) {
      this.drop(cell);
      return true;
    }
    const { problem } = await this.#project.editCell(cell, { source: sent.source, edits: sent.edits });
    if (problem?.status === 409) await this.#project.refresh();
    const typed = this.store.get()[cell];
    if (!typed) return !problem;
    if (problem) this.store.update({ [cell]: { ...typed, problem } });
    else if (typed.source === sent.source) this.drop(cell);
    else this.store.update({ [cell]: { source: typed.source, edits: sent.edits + 1 } });
    return !problem;
  }

  #cells(): CellView[] {
    return this.#project.store.get().notebook.cells;
  }

  #find(cell: string): CellView | undefined {
    return this.#cells().find(({ id }) => id === cell);
  }
}
