// An agent's members, with their skills, tools and approvals.
import { Check, Choice, Lines, Text } from "../form/fields";
import { List } from "../form/List";
import { Spot } from "../form/spot";
import type { AgentConfig, Member, Skill, ToolServer } from "../generated";

const SKILL: Skill = { name: "", description: "", examples: [] };
const MEMBER: Member = {
  name: "",
  skills: [SKILL],
  instructions: "",
  tools: [],
  url: null,
  idempotent: false,
  approval: null,
};
const SERVER: ToolServer = { url: "", only: null, idempotent: [], approval: null };
const APPROVERS = [
  [null, "Nobody's"],
  ["user", "The user's"],
  ["staff", "Staff's"],
] as const;
const PURPOSES = {
  team: "The planner gives each step to the member whose skills fit it.",
  guide: "A guide needs no member. A storyline's step can call one to look something up or to act.",
  notebook: "A notebook agent writes its own cells, and needs no member.",
};

export function Members({ members, kind }: { members: Spot<Member[]>; kind: AgentConfig["kind"] }) {
  return (
    <>
      <p className="site-muted">{PURPOSES[kind]}</p>
      {kind === "team" && members.value.length === 0 && (
        <p className="site-note site-bad">A team with no member cannot run. Add at least one.</p>
      )}
      <List spot={members} noun="member" blank={MEMBER} name={({ name }) => name}>
        {(member) => <MemberForm member={member} />}
      </List>
    </>
  );
}

function MemberForm({ member }: { member: Spot<Member> }) {
  const isService = new Spot(
    member.value.url !== null,
    (on) =>
      member.change(
        on ? { url: "", instructions: "", tools: [] } : { url: null, instructions: "", tools: [] },
      ),
    "-",
  );
  return (
    <>
      <div className="site-grid">
        <Text spot={member.at("name")} label="Name" help="Plans and storylines call the member by it." />
        <Choice
          spot={isService}
          label="Done by"
          help="Changing this clears its instructions, tools and address."
          options={[
            [false, "The chat model"],
            [true, "Your own HTTP service"],
          ]}
        />
      </div>
      <List spot={member.at("skills")} noun="skill" blank={SKILL}>
        {(skill) => (
          <>
            <Text
              spot={skill.at("name")}
              label="Skill"
              help="One thing that it does, such as: Writes product descriptions."
            />
            <div className="site-grid">
              <Text
                spot={skill.at("description")}
                label="Details"
                rows={2}
                help="Optional. What sets it apart from other members."
              />
              <Lines
                spot={skill.at("examples")}
                label="Example requests"
                help="Optional. Up to five, one a line."
              />
            </div>
          </>
        )}
      </List>
      {isService.value ? (
        <>
          <Text
            spot={member.at("url").as<string>()}
            label="Address"
            help="Each step is sent here as a POST, signed with your tenant's signing secret."
          />
          <Check
            spot={member.at("idempotent")}
            label="Safe to call twice"
            help="Only then is a call repeated when its outcome is unknown. Default: off."
          />
        </>
      ) : (
        <>
          <Text
            spot={member.at("instructions")}
            label="Instructions"
            rows={3}
            help="What the model is told whenever it works as this member."
          />
          <List spot={member.at("tools")} noun="tool server" blank={SERVER}>
            {(server) => <ServerForm server={server} />}
          </List>
        </>
      )}
      <Choice
        spot={member.at("approval")}
        label="Approval"
        help="Whose approval each of its steps waits for. Default: nobody's."
        options={APPROVERS}
      />
    </>
  );
}

function ServerForm({ server }: { server: Spot<ToolServer> }) {
  const only = server.at("only");
  const approval = server.at("approval");
  const byTool = typeof approval.value === "object" ? approval.value : null;
  const scope = new Spot<"user" | "staff" | "by_tool" | null>(
    byTool ? "by_tool" : (approval.value as "user" | "staff" | null),
    (value) => approval.set(value === "by_tool" ? {} : value),
    approval.place,
  );

  function toolsOf(audience: "user" | "staff") {
    const entries = Object.entries(byTool ?? {});
    const others = entries.filter(([, whose]) => whose !== audience);
    const tools = entries.filter(([, whose]) => whose === audience).map(([tool]) => tool);
    // The others come last, so that typing a name never takes a tool away from them on the way.
    return new Spot(
      tools,
      (named) => approval.set(Object.fromEntries([...named.map((tool) => [tool, audience]), ...others])),
      "-",
    );
  }

  return (
    <>
      <Text spot={server.at("url")} label="MCP server" help="Its Streamable HTTP address." />
      <div className="site-grid">
        <Lines
          spot={new Spot(only.value ?? [], (tools) => only.set(tools.length ? tools : null), only.place)}
          label="Only these tools"
          help="One name a line. Default: all of them."
        />
        <Lines
          spot={server.at("idempotent")}
          label="Tools that are safe to call twice"
          help="One name a line. Default: none."
        />
      </div>
      <Choice<typeof scope.value>
        spot={scope}
        label="Approval of tool calls"
        help="Default: nobody's."
        options={[...APPROVERS, ["by_tool", "It depends on the tool"]]}
      />
      {byTool && (
        <div className="site-grid">
          <Lines spot={toolsOf("user")} label="Tools that the user approves" help="One name a line." />
          <Lines spot={toolsOf("staff")} label="Tools that staff approve" help="One name a line." />
        </div>
      )}
    </>
  );
}
