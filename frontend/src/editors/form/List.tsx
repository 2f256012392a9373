// A list of things that can be added, edited and removed.
import { type ReactNode, use, useState } from "react";
import { Faults, FaultsAt } from "./fields";
import { isWithin, itemsOf, type Spot } from "./spot";

interface Props<T> {
  spot: Spot<T[]>;
  noun: string;
  blank: T;
  /** With it, each item folds away under this name. */
  name?(item: T): string;
  children(item: Spot<T>): ReactNode;
}

export function List<T>({ spot, noun, blank, name, children }: Props<T>) {
  const faults = use(Faults);
  const [opened, setOpened] = useState<number | null>(null);

  function add() {
    setOpened(spot.value.length);
    spot.set([...spot.value, blank]);
  }

  function remove(index: number) {
    setOpened(null);
    spot.set(spot.value.toSpliced(index, 1));
  }

  return (
    <div className="ed-list">
      {itemsOf(spot).map((item, index) => {
        const open = !name || opened === index;
        const title = name?.(item.value) || `New ${noun}`;
        return (
          <fieldset key={item.place} className="ed-item" aria-label={name ? title : `${noun} ${index + 1}`}>
            {name && (
              // Not a button, which would be disabled for someone who may only look.
              <details open={open}>
                {/* biome-ignore lint/a11y/noStaticElementInteractions: a summary is a button */}
                <summary
                  onClick={(event) => {
                    event.preventDefault();
                    setOpened(open ? null : index);
                  }}
                >
                  {title}
                  {faults.some(({ place }) => isWithin(place, item.place)) && (
                    <span className="site-badge site-bad">Needs attention</span>
                  )}
                </summary>
              </details>
            )}
            {open && (
              <div className="site-stack">
                <FaultsAt place={item.place} />
                {children(item)}
                <button type="button" className="ed-remove" onClick={() => remove(index)}>
                  Remove {noun}
                </button>
              </div>
            )}
          </fieldset>
        );
      })}
      <FaultsAt place={spot.place} />
      <button type="button" className="site-button" onClick={add}>
        Add {noun}
      </button>
    </div>
  );
}
