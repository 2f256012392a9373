// The canvas: tabs for the notebook, the files and each plan.
import { useEffect, useRef } from "react";
import type { PlanView } from "../client";
import type { Project, ProjectChat } from "../client/project";
import { isOwn } from "../client/reviews";
import { Activity } from "./Activity";
import { useStore } from "./calls";
import { Files } from "./Files";
import { Notebook } from "./notebook/Notebook";
import { PlanCanvas } from "./plan/PlanCanvas";
import { amendRoute, useRoute } from "./route";
import { Loading } from "./states";
import { type Tab, Tabs, tabId } from "./Tabs";

const FIXED: Tab[] = [
  { id: "notebook", icon: "notebook", title: "Notebook" },
  { id: "files", icon: "file", title: "Files" },
];

export function Canvas({ project, chat }: { project: Project; chat: ProjectChat | null }) {
  const { notebook, plans, heard } = useStore(project.store);
  const { tab = "notebook" } = useRoute();
  const tabs = [
    ...FIXED,
    ...plans.map(({ id, title }): Tab => ({ id, icon: "workflow", title: title || "New plan" })),
  ];
  const known = tabs.some(({ id }) => id === tab);
  const active = known || !heard ? tab : "notebook";
  const plan = plans.find(({ id }) => id === active);
  useOpenNewPlans(heard ? plans : null, chat?.id);

  return (
    <section className="ws-canvas" aria-label="Canvas">
      <Tabs tabs={tabs} active={active} onSelect={(id) => amendRoute({ tab: id })} />
      <Activity notebook={notebook} plans={plans} />
      <div className="ws-panel" role="tabpanel" aria-labelledby={tabId(active)}>
        <Notebook project={project} hidden={active !== "notebook"} />
        {active === "files" && <Files project={project} />}
        {plan && chat && <PlanCanvas key={plan.id} plan={plan} chat={chat} cells={notebook.cells} />}
        {!known && !heard && <Loading />}
      </div>
    </section>
  );
}

function useOpenNewPlans(plans: PlanView[] | null, chat?: string) {
  const drafted = useRef<Set<string>>(null);
  useEffect(() => {
    if (!plans) return;
    const before = drafted.current;
    const now = plans.filter(({ stage }) => stage !== "drafting");
    drafted.current = new Set([...(before ?? []), ...now.map(({ id }) => id)]);
    // Only this chat's: what the person is typing becomes a reply to the plan whose tab is open.
    const fresh =
      before && now.findLast((plan) => plan.stage === "review" && isOwn(plan, chat) && !before.has(plan.id));
    // A plan must not take the cell or note away from someone who is typing in it.
    if (fresh && !document.activeElement?.matches(".ws-canvas textarea")) amendRoute({ tab: fresh.id });
  }, [plans, chat]);
}
