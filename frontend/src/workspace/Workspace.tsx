// The whole workspace: opens the session, then shows the projects or the one that the address names.
import { useCallback, useEffect } from "react";
import { Session } from "../client/project";
import { useLoaded } from "./calls";
import { ProjectList } from "./ProjectList";
import { ProjectPage } from "./ProjectPage";
import { useRoute } from "./route";
import { Awaited } from "./states";

const RENEW_EVERY_MS = 600_000;

export function Workspace() {
  const { tenant } = useRoute();
  return (
    <div className="pl-chat ws">
      <Tenant key={tenant} tenant={tenant} />
    </div>
  );
}

function signIn() {
  location.assign("/accounts/login/?next=/workspace/");
}

function Tenant({ tenant }: { tenant?: string }) {
  const { project } = useRoute();
  const opened = useLoaded(
    useCallback(() => Session.open({ origin: location.origin, tenant, onSignedOut: signIn }), [tenant]),
  );
  const session = opened.value;

  useEffect(() => {
    const timer = setInterval(() => session?.renew(), RENEW_EVERY_MS);
    return () => clearInterval(timer);
  }, [session]);

  if (!session) return <Awaited failure="The workspace did not open" {...opened} />;
  return project ? (
    <ProjectPage key={project} session={session} id={project} />
  ) : (
    <ProjectList session={session} />
  );
}
