// The documents that a guide answers from.
import { useState } from "react";
import { Text } from "../form/fields";
import { List } from "../form/List";
import type { Spot } from "../form/spot";
import type { Document } from "../generated";

export function Knowledge({ documents }: { documents: Spot<Document[]> }) {
  const [unread, setUnread] = useState<string[]>([]);

  async function add(files: File[]) {
    const decoder = new TextDecoder("utf-8", { fatal: true });
    const read = await Promise.allSettled(
      files.map(async (file) => ({
        title: file.name.replace(/\.\w+$/, ""),
        text: decoder.decode(await file.arrayBuffer()).replaceAll("\r\n", "\n"),
      })),
    );
    setUnread(files.filter((_, index) => read[index]?.status === "rejected").map(({ name }) => name));
    documents.set([
      ...documents.value,
      ...read.flatMap((each) => (each.status === "fulfilled" ? each.value : [])),
    ]);
  }

  return (
    <section className="site-card site-stack">
      <h2>Knowledge</h2>
      <p className="site-muted">
        The guide answers from these documents and names its source. It states no price, time or percentage
        that is not in one.
      </p>
      <List spot={documents} noun="document" blank={{ title: "", text: "" }} name={({ title }) => title}>
        {(document) => (
          <>
            <Text spot={document.at("title")} label="Title" help="Users see it as the answer's source." />
            <Text spot={document.at("text")} label="Text" rows={14} help="Plain text or Markdown." />
          </>
        )}
      </List>
      <label className="ed-field">
        <span>Add text or Markdown files</span>
        <input
          type="file"
          multiple
          accept=".txt,.md,.markdown"
          onChange={({ target }) => {
            void add([...(target.files ?? [])]);
            target.value = "";
          }}
        />
      </label>
      {unread.length > 0 && (
        <p role="alert" className="site-note site-bad">
          Not added, because it is not UTF-8 text: {unread.join(", ")}. Save it as UTF-8 and try again.
        </p>
      )}
    </section>
  );
}
