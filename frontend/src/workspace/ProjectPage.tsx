// An open project: the chat column beside the canvas, or one at a time on a phone.
import { useCallback, useState } from "react";
import { Project, type Session } from "../client/project";
import { Canvas } from "./Canvas";
import { ChatColumn } from "./ChatColumn";
import { useLoaded } from "./calls";
import { useChats } from "./chats";
import { amendRoute } from "./route";
import { Awaited } from "./states";
import { TopBar } from "./TopBar";

const PANES = { chat: "Chat", canvas: "Canvas" };

export function ProjectPage({ session, id }: { session: Session; id: string }) {
  const opened = useLoaded(useCallback(() => Project.open(session, id), [session, id]));
  const project = opened.value;
  return (
    <>
      <TopBar identity={session.identity} project={project?.store.get().notebook.name} />
      {project ? <Panes project={project} /> : <Awaited failure="This project did not open" {...opened} />}
    </>
  );
}

function Panes({ project }: { project: Project }) {
  const chats = useChats(project);
  const [pane, setPane] = useState("chat");

  function openPlan(plan: string) {
    amendRoute({ tab: plan });
    setPane("canvas");
  }

  return (
    <>
      <div className="ws-pane-switch">
        {Object.entries(PANES).map(([name, label]) => (
          <button key={name} type="button" aria-pressed={pane === name} onClick={() => setPane(name)}>
            {label}
          </button>
        ))}
      </div>
      <div className="ws-panes" data-pane={pane}>
        <ChatColumn project={project} chats={chats} onOpenPlan={openPlan} />
        <Canvas project={project} chat={chats.open} />
      </div>
    </>
  );
}
