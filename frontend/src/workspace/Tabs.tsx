// A row of tabs that the arrow keys move through.
import { type KeyboardEvent, useEffect } from "react";
import { Icon, type IconName } from "../chat/Icon";

export interface Tab {
  id: string;
  icon: IconName;
  title: string;
}

export function tabId(id: string): string {
  return `tab-${id}`;
}

export function Tabs({
  tabs,
  active,
  onSelect,
}: {
  tabs: Tab[];
  active: string;
  onSelect(id: string): void;
}) {
  const at = tabs.findIndex(({ id }) => id === active);

  useEffect(() => {
    if (at >= 0)
      document.getElementById(tabId(active))?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [active, at]);

  function pressed(event: KeyboardEvent) {
    const index = { ArrowLeft: at - 1, ArrowRight: (at + 1) % tabs.length, Home: 0, End: -1 }[event.key];
    const next = index !== undefined && tabs.at(index);
    if (!next) return;
    event.preventDefault();
    onSelect(next.id);
    document.getElementById(tabId(next.id))?.focus();
  }

  return (
    <div className="ws-tabs" role="tablist" aria-label="Canvas tabs" onKeyDown={pressed}>
      {tabs.map(({ id, icon, title }, index) => (
        <button
          key={id}
          id={tabId(id)}
          type="button"
          role="tab"
          title={title}
          aria-selected={id === active}
          tabIndex={index === Math.max(at, 0) ? 0 : -1}
          onClick={() => onSelect(id)}
        >
          <Icon name={icon} />
          <span>{title}</span>
        </button>
      ))}
    </div>
  );
}
