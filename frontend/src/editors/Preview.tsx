// A real chat with the agent, which is not billed.
import { useEffect, useState } from "react";
import { Chat } from "../chat/Chat";
import { stringsFor } from "../chat/strings";
import { ChatClient, type Entrance } from "../client";

/** A new `entrance` starts the chat afresh. */
export function Preview({ entrance, atOnce }: { entrance: Entrance; atOnce?: boolean }) {
  const [client, setClient] = useState<ChatClient | null>(null);
  useEffect(() => {
    const opened = new ChatClient({ origin: location.origin, entrance });
    if (atOnce) void opened.start();
    setClient(opened);
    return () => opened.close();
  }, [entrance, atOnce]);
  return <div className="ed-chat">{client && <Chat client={client} strings={stringsFor("en")} />}</div>;
}
