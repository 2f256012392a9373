// Lists the tenant's projects and creates new ones.
import { type FormEvent, useCallback, useState } from "react";
import { Icon } from "../chat/Icon";
import type { Session } from "../client/project";
import { useAttempt, useLoaded } from "./calls";
import { Button } from "./controls";
import { addressOf, useRoute } from "./route";
import { Awaited, Empty, Fault } from "./states";
import { TopBar } from "./TopBar";

export function ProjectList({ session }: { session: Session }) {
  const { tenant } = useRoute();
  const listed = useLoaded(useCallback(() => session.projects(), [session]));
  const projects = listed.value?.results;
  const creating = useAttempt();
  const [name, setName] = useState("");

  async function create(event: FormEvent) {
    event.preventDefault();
    const created = await creating.attempt(session.createProject(name.trim()));
    if (created) location.hash = addressOf({ tenant, project: created.id });
  }

  return (
    <>
      <TopBar identity={session.identity} />
      <div className="ws-scroll">
        <div className="ws-projects">
          <h1>Projects</h1>
          <p className="ws-muted">A project holds your files, one notebook and any number of chats.</p>
          <form onSubmit={create}>
            <input
              className="ws-input"
              aria-label="Project name"
              placeholder="Name a new project"
              value={name}
              onChange={({ target }) => setName(target.value)}
            />
            <Button type="submit" icon="plus" tone="primary" disabled={!name.trim() || creating.busy}>
              Create project
            </Button>
          </form>
          <Fault {...creating} />
          {!projects ? (
            <Awaited failure="The projects did not load" {...listed} />
          ) : projects.length === 0 ? (
            <Empty icon="notebook" title="No projects yet">
              Create one, upload your data and ask for an analysis.
            </Empty>
          ) : (
            <ul className="ws-rows">
              {projects.map(({ id, name }) => (
                <li key={id}>
                  <a href={addressOf({ tenant, project: id })}>
                    <Icon name="notebook" />
                    {name}
                  </a>
                </li>
              ))}
            </ul>
          )}
        </div>
      </div>
    </>
  );
}
