// The chat's words in the page's language, with the page's own laid over them.
import { type Strings, stringsFor } from "../chat/strings";

export type Wording = {
  [Name in keyof Strings]?: Strings[Name] extends Record<string, string>
    ? Partial<Strings[Name]>
    : Strings[Name];
};

export function wordingFor(locale: string, own?: Wording): Strings {
  return overlay(stringsFor(locale), own, "strings") as Strings;
}

function overlay(base: unknown, own: unknown, place: string): unknown {
  if (own == null) return base;
  if (typeof own !== typeof base) {
    console.error(`Planloom: ${place} ${base ? `must be of type ${typeof base}` : "is not known"}.`);
    return base;
  }
  if (typeof own !== "object") return own;
  const merged: Record<string, unknown> = { ...(base as object) };
  for (const [name, value] of Object.entries(own))
    merged[name] = overlay(merged[name], value, `${place}.${name}`);
  return merged;
}
