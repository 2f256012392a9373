// What stands in for content that is loading, missing or empty.
import type { ReactNode } from "react";
import { Icon, type IconName } from "../chat/Icon";
import { NoticeBar } from "../chat/NoticeBar";
import { Obstacle } from "../chat/Opening";
import type { Problem } from "../client";
import { explain } from "./calls";
import { Button } from "./controls";

export function Loading() {
  return (
    <div className="pl-opening pl-loading" role="status">
      <Icon name="running" />
      <p>Loading…</p>
    </div>
  );
}

interface AwaitedProps {
  /** The heading if loading fails. */
  failure: string;
  problem?: Problem;
  reload(): void;
}

export function Awaited({ failure, problem, reload }: AwaitedProps) {
  if (!problem) return <Loading />;
  return (
    <Obstacle title={failure}>
      <p>{explain(problem)}</p>
      <Button onClick={reload}>Try again</Button>
    </Obstacle>
  );
}

export function Empty({ icon, title, children }: { icon: IconName; title: string; children: ReactNode }) {
  return (
    <div className="pl-opening ws-empty">
      <Icon name={icon} />
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  );
}

export function Fault({ fault, setFault }: { fault: string | null; setFault(fault: null): void }) {
  return fault && <NoticeBar notice={{ kind: "server", detail: fault }} onDismiss={() => setFault(null)} />;
}
