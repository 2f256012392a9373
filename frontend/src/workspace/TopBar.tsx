// Where the person is, who they are, and the way out.
import { useEffect } from "react";
import { Icon } from "../chat/Icon";
import type { Identity } from "../client/project";
import { addressOf, useRoute } from "./route";

export function TopBar({ identity, project }: { identity: Identity; project?: string }) {
  const { person, tenant, tenants, csrf } = identity;
  const route = useRoute();

  useEffect(() => {
    document.title = `${project ?? "Projects"} · Planloom`;
  }, [project]);

  return (
    <header className="ws-top">
      <span className="pl-mark">
        <Icon name="loom" />
      </span>
      <nav aria-label="Breadcrumb">
        <a href={addressOf({ tenant: route.tenant })}>{route.project ? "Projects" : "Planloom"}</a>
        {project && <h1>{project}</h1>}
      </nav>
      {tenants.length > 1 && !route.project && (
        <select
          aria-label="Tenant"
          value={tenant}
          onChange={({ target }) => location.assign(addressOf({ tenant: target.value }))}
        >
          {tenants.map((slug) => (
            <option key={slug}>{slug}</option>
          ))}
        </select>
      )}
      <span className="ws-person" title={person.email}>
        {person.name || person.email}
      </span>
      <form method="post" action="/accounts/logout/">
        <input type="hidden" name="csrfmiddlewaretoken" value={csrf} />
        <button type="submit" className="pl-link">
          Sign out
        </button>
      </form>
    </header>
  );
}
