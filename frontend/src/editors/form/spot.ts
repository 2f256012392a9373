// A place in the value that a form edits. Its name is the one that the server's faults use.
export class Spot<T> {
  readonly value: T;
  readonly set: (value: T) => void;
  readonly place: string;

  constructor(value: T, set: (value: T) => void, place = "") {
    this.value = value;
    this.set = set;
    this.place = place;
  }

  at<K extends keyof T & string>(key: K): Spot<T[K]> {
    const place = this.place ? `${this.place}.${key}` : key;
    return new Spot(this.value[key], (value) => this.change({ [key]: value } as Pick<T, K>), place);
  }

  change<K extends keyof T>(some: Pick<T, K>): void {
    this.set({ ...this.value, ...some });
  }

  /** The same place, seen as the member of its union that it is known to hold. */
  as<Narrow extends T>(): Spot<Narrow> {
    return this as unknown as Spot<Narrow>;
  }
}

export function itemsOf<T>(list: Spot<T[]>): Spot<T>[] {
  return list.value.map(
    (item, index) =>
      new Spot(item, (value) => list.set(list.value.with(index, value)), `${list.place}[${index}]`),
  );
}

export function isWithin(place: string, outer: string): boolean {
  return place === outer || place.startsWith(`${outer}.`) || place.startsWith(`${outer}[`);
}

/** As far as the place leads: the server adds names of its own to some. */
export function valueAt(whole: unknown, place: string): unknown {
  const keys = place.match(/[^.[\]]+/g) ?? [];
  return keys.reduce((value, key) => (value as Record<string, unknown> | null)?.[key] ?? value, whole);
}
