// What an agent is for, and how it presents itself.
import { Check, Lines, OptionalText, Text, Ticks } from "../form/fields";
import type { Spot } from "../form/spot";
import type { AgentConfig } from "../generated";

export function About({ agent }: { agent: Spot<AgentConfig> }) {
  const { kind } = agent.value;
  return (
    <>
      <section className="site-card site-stack">
        <h2>What models read</h2>
        <Text
          spot={agent.at("remit")}
          label="Remit"
          rows={3}
          help={`What the agent is for.${kind === "guide" ? " A guide refuses what is clearly outside it; with none, it refuses nothing." : ""}`}
        />
        <Text
          spot={agent.at("instructions")}
          label="Instructions"
          rows={6}
          help="How it should speak and behave. Users never see this."
        />
        {kind === "notebook" && (
          <Ticks
            spot={agent.at("sources")}
            label="Research sources"
            help="Searched before a plan is drafted. Default: none."
            options={[
              ["arxiv", "arXiv"],
              ["huggingface", "Hugging Face"],
            ]}
          />
        )}
      </section>
      <section className="site-card site-stack">
        <h2>What users see</h2>
        <OptionalText
          spot={agent.at("title")}
          label="Title"
          help="The chat's heading. Default: the agent's name."
        />
        <Text spot={agent.at("description")} label="Description" rows={2} help="A line under the heading." />
        <Lines
          spot={agent.at("starters")}
          label="Example requests"
          help="Up to six, one a line. An empty chat offers them as buttons."
        />
        <Check
          spot={agent.at("paused")}
          label="Paused"
          help="No new conversation can start. Those under way, and previews, go on. Default: off."
        />
      </section>
    </>
  );
}
