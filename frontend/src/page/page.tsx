// Shows the chat that the address names, and follows the address as it changes.
import { createRoot } from "react-dom/client";
import { Chat } from "../chat/Chat";
import { Obstacle } from "../chat/Opening";
import { type Strings, stringsFor } from "../chat/strings";
import { browserMemory, ChatClient } from "../client";

/** Returns the function that takes the page down again. */
export function mountPage(container: HTMLElement): () => void {
  let close = open(container);
  function reopen() {
    close();
    close = open(container);
  }
  addEventListener("hashchange", reopen);
  return () => {
    removeEventListener("hashchange", reopen);
    close();
  };
}

function open(container: HTMLElement): () => void {
  // The fragment never reaches a server, so the key stays out of access logs.
  const address = new URLSearchParams(location.hash.slice(1));
  const [key, agent, locale] = ["key", "agent", "locale"].map((name) => address.get(name) || undefined);
  const strings = stringsFor(locale ?? navigator.language);
  const root = createRoot(container);
  document.documentElement.lang = strings.language;
  document.title = "Planloom";

  if (!key || !agent) {
    root.render(<Incomplete strings={strings} />);
    return () => root.unmount();
  }

  const client = new ChatClient({
    origin: location.origin,
    key,
    agent,
    locale,
    memory: browserMemory(key, agent),
  });
  const unsubscribe = client.store.subscribe(() => {
    const state = client.store.get().agent;
    if (state.status !== "ready") return;
    document.title = `${state.agent.title} · Planloom`;
    unsubscribe();
  });
  root.render(<Chat client={client} strings={strings} />);
  return () => {
    unsubscribe();
    root.unmount();
    client.close();
  };
}

function Incomplete({ strings }: { strings: Strings }) {
  return (
    <div className="pl-chat">
      <Obstacle title={strings.incomplete}>
        <p>{strings.addressForm}</p>
        <code>{`${location.pathname}#key=KEY&agent=AGENT`}</code>
      </Obstacle>
    </div>
  );
}
