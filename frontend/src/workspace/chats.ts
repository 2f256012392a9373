// Lists a project's chats, and keeps the one that the address names open.
import { useCallback, useEffect, useState } from "react";
import type { Answer } from "../client/api";
import { type ChatEntry, type Project, ProjectChat } from "../client/project";
import { useLoaded } from "./calls";
import { amendRoute, useRoute } from "./route";

const NO_AGENT = "This tenant has no notebook agent. An admin can add one on the admin site.";
const INTRODUCTION =
  "Ask for an analysis of this project’s files. Turn Plan on to review the steps before any cell is written.";
const STARTERS = ["Describe the files in this project", "Find the main trends and chart them"];

export type Chats = ReturnType<typeof useChats>;

export function useChats(project: Project) {
  const route = useRoute();
  const listed = useLoaded(useCallback(() => listOrStart(project), [project]));
  const entries = listed.value?.results;
  const current = entries?.find(({ id }) => id === route.chat) ?? entries?.at(-1);
  const { id, agent } = current ?? {};
  const [open, setOpen] = useState<ProjectChat | null>(null);

  useEffect(() => {
    if (id && id !== route.chat) amendRoute({ chat: id });
  }, [id, route.chat]);

  useEffect(() => {
    if (!id || !agent) return;
    const title = project.session.identity.agents.find(({ slug }) => slug === agent)?.title ?? agent;
    const chat = new ProjectChat(project, id, {
      slug: agent,
      title,
      description: INTRODUCTION,
      starters: STARTERS,
    });
    setOpen(chat);
    return () => chat.close();
  }, [project, id, agent]);

  async function start(agent: string) {
    const answer = await project.startChat(agent);
    if (answer.problem) return answer;
    await listed.reload();
    // A new chat is for a new request, not for a reply to the plan that happens to be open.
    amendRoute({ chat: answer.value.id, tab: route.tab === "files" ? route.tab : undefined });
    return answer;
  }

  return { ...listed, entries, current, open, start };
}

async function listOrStart(project: Project): Promise<Answer<{ results: ChatEntry[] }>> {
  const listed = await project.chats();
  if (listed.problem || listed.value.results.length > 0) return listed;
  const [agent] = project.session.identity.agents;
  if (!agent) return { problem: { status: 409, detail: NO_AGENT } };
  const started = await project.startChat(agent.slug);
  return started.problem ? started : project.chats();
}
