// Puts the reasons why an answer was refused into words, each at its place in the card.
import { FILE_LIMIT_MB, type Field, type Refusal } from "../client";
import type { Strings } from "./strings";

/** By field id, and under null for the card as a whole. */
export type Faults = Map<string | null, string>;

export function faultsOf({ problem, upload }: Refusal, fields: Field[], strings: Strings): Faults {
  if (upload && problem.status === 413) return new Map([[upload, strings.fileTooLarge(FILE_LIMIT_MB)]]);
  const faults: Faults = new Map();
  for (const { place, detail } of problem.faults ?? []) {
    const field = upload ?? fields.find(({ id }) => place === `values.${id}`)?.id ?? null;
    faults.set(field, [faults.get(field), detail].filter(Boolean).join(" "));
  }
  return faults.size > 0 ? faults : faults.set(upload ?? null, problem.detail ?? strings.answerFailed);
}
