// Shows a step's items, each tick with its value and the evidence for it.
import type { ItemView } from "../client";
import { Icon } from "./Icon";
import { useStrings } from "./strings";

const ICONS = { done: "tick", skipped: "dash", pending: "box" } as const;

export function Checklist({ items }: { items: ItemView[] }) {
  return (
    <ul className="pl-checklist">
      {items.map((item) => (
        <Item key={item.id} item={item} />
      ))}
    </ul>
  );
}

function Item({ item: { label, done, skipped, shown, evidence, source } }: { item: ItemView }) {
  const strings = useStrings();
  const status = done ? "done" : skipped ? "skipped" : "pending";
  const grounds = [
    source && strings.source[source],
    evidence && evidence !== shown && strings.quoted(evidence),
  ];
  return (
    <li className="pl-item" data-testid="item" data-done={done}>
      <Icon name={ICONS[status]} />
      <p>
        {status !== "skipped" && <span className="pl-unseen">{strings.status[status]}: </span>}
        {label}
        {done && shown && (
          <>
            : <bdi className="pl-item-value">{shown}</bdi>
          </>
        )}
      </p>
      {status !== "pending" && (
        <p className="pl-evidence">{done ? grounds.filter(Boolean).join(": ") : strings.status.skipped}</p>
      )}
    </li>
  );
}
