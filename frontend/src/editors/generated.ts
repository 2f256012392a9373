// The server's shapes. Do not edit: `planloom schema | npm run types` writes this file.

export type EditorShape = AgentPage | StorylinePage | Graph;

export interface AgentPage {
  editable: boolean;
  csrf: string;
  saved: SavedAgent;
  controls: {
    [k: string]: Control;
  };
  models: ModelChoices;
  budget: WorstCase;
  storylines: StorylineRow[];
}
export interface SavedAgent {
  version: number;
  config: AgentConfig;
}
/**
 * Plans record only the `AgentSpec`, since they must name no endpoint, and knowledge is large.
 */
export interface AgentConfig {
  slug: string;
  kind: "team" | "guide" | "notebook";
  title: string | null;
  remit: string;
  instructions: string;
  description: string;
  /**
   * @maxItems 6
   */
  starters: string[];
  paused: boolean;
  /**
   * @maxItems 2
   */
  sources: ("arxiv" | "huggingface")[];
  settings: Settings;
  /**
   * @maxItems 200
   */
  members: Member[];
  models: {
    [k: string]: string;
  };
  /**
   * @maxItems 1000
   */
  knowledge: Document[];
}
export interface Settings {
  /**
   * The most steps that a drafted plan may have. A larger draft is refused whole.
   */
  max_steps: number;
  /**
   * The most steps that may wait for one another in a row.
   */
  max_depth: number;
  /**
   * How many steps of one plan may run at once.
   */
  max_parallel: number;
  /**
   * The most runs that one turn may take. Each decision, draft and attempt is a run.
   */
  max_runs: number;
  /**
   * Further attempts after a step fails, where that is safe.
   */
  retries: number;
  /**
   * How often the planning model may correct an invalid plan.
   */
  draft_retries: number;
  /**
   * Attempts to mend a notebook cell that failed.
   */
  repairs: number;
  /**
   * How often a turn may plan again around a failed step.
   */
  replans: number;
  /**
   * Above 1, the planner may have a step repeat until its result is good enough.
   */
  max_passes: number;
  /**
   * How many tools a member may call in one pass.
   */
  max_tool_rounds: number;
  /**
   * A step can then depend on what an earlier one found. Small models do this badly.
   */
  draft_conditions: boolean;
  /**
   * The user sees each plan, and executes, revises or discards it.
   */
  review_plans: boolean;
  /**
   * What becomes of a step that needs approval in a turn marked as unattended.
   */
  when_unattended: "wait" | "skip" | "fail";
  /**
   * Seconds after which silence counts as a refusal.
   */
  approval_deadline: number | null;
  /**
   * Seconds that one call to a member may take.
   */
  step_timeout: number;
  /**
   * Tokens in a model's answer. One that is cut off is marked so.
   */
  max_tokens: number;
  /**
   * Higher values make decisions less predictable.
   */
  quick_temperature: number;
  /**
   * Higher values give more varied plans, and more invalid ones.
   */
  planning_temperature: number;
  /**
   * How the chat model should write one answer from the steps' results. Without one, the results are shown as they are.
   */
  composition_prompt: string;
}
/**
 * A model with instructions and tools or, if it has a `url`, an HTTP service.
 */
export interface Member {
  name: string;
  /**
   * @minItems 1
   * @maxItems 20
   */
  skills: Skill[];
  instructions: string;
  /**
   * @maxItems 10
   */
  tools: ToolServer[];
  url: string | null;
  idempotent: boolean;
  approval: ("user" | "staff") | null;
}
/**
 * Written as a sentence, or in full.
 */
export interface Skill {
  name: string;
  description: string;
  /**
   * @maxItems 5
   */
  examples: string[];
}
/**
 * An MCP server. What it says of its own tools' safety is not trusted; the tenant declares that here.
 */
export interface ToolServer {
  url: string;
  only: string[] | null;
  idempotent: string[];
  approval:
    | ("user" | "staff")
    | {
        [k: string]: "user" | "staff";
      }
    | null;
}
export interface Document {
  title: string;
  text: string;
}
/**
 * One setting, as its JSON Schema describes it.
 */
export interface Control {
  title: string;
  description: string;
  default: boolean | number | string | null;
  type: string;
  enum: string[];
  minimum: number | null;
  maximum: number | null;
}
export interface ModelChoices {
  offered: ModelChoice[];
  assigned: {
    [k: string]: string;
  };
  plans_dynamically: boolean;
}
/**
 * Never an endpoint's address or key, which are the operator's.
 */
export interface ModelChoice {
  name: string;
  model: string;
  region: string;
  ignores_schemas: boolean;
  takes_no_temperature: boolean;
}
export interface WorstCase {
  items: Cost[];
  limit: number;
  fixes: {
    [k: string]: number | string;
  }[];
  total: number;
}
export interface Cost {
  what: string;
  runs: number;
  settings: string[];
}
export interface StorylineRow {
  slug: string;
  title: string;
  start: string;
  live: number | null;
  has_draft: boolean;
}
export interface StorylinePage {
  editable: boolean;
  csrf: string;
  agent: string;
  members: string[];
  saved: SavedStoryline;
}
export interface SavedStoryline {
  slug: string;
  title: string;
  start: string;
  live: number | null;
  has_draft: boolean;
  stamp: string;
  steps: unknown[];
  faults: Fault[];
}
export interface Fault {
  code: string;
  place: string;
  detail: string;
}
export interface Graph {
  title: string;
  steps: (AgentStep | GuidedStep | CellStep)[];
}
/**
 * A member carries it out. In a guided plan, its result fills its checklist.
 */
export interface AgentStep {
  id: string;
  title: string;
  instructions: string;
  needs: string[];
  when: (string | (Test | Group)) | null;
  /**
   * @maxItems 30
   */
  checklist: Item[];
  kind: "agent";
  member: string;
  until: string | null;
}
/**
 * Holds when all that it says of one item holds. On a value that was not collected, it does not hold.
 */
export interface Test {
  item: string;
  equals: string[];
  not_equals: string[];
  above: number | null;
  below: number | null;
  at_least: number | null;
  at_most: number | null;
  within_days: number | null;
  older_than_days: number | null;
}
/**
 * Holds when all of `all` hold, at least one of `any` if there are any, and none of `none`.
 */
export interface Group {
  /**
   * @maxItems 20
   */
  all: (Test | Group)[];
  /**
   * @maxItems 20
   */
  any: (Test | Group)[];
  /**
   * @maxItems 20
   */
  none: (Test | Group)[];
}
export interface Item {
  id: string;
  label: string;
  type: "text" | "date" | "number" | "email" | "choice" | "file";
  /**
   * @maxItems 50
   */
  options: string[];
  optional: boolean;
}
/**
 * The user is walked through it.
 */
export interface GuidedStep {
  id: string;
  title: string;
  instructions: string;
  needs: string[];
  when: (string | (Test | Group)) | null;
  /**
   * @maxItems 30
   */
  checklist: Item[];
  kind: "guided";
  done_when: string;
  expandable: boolean;
}
/**
 * One cell of a notebook. Its `code` is used as given; without any, the agent writes from the sketch.
 */
export interface CellStep {
  id: string;
  title: string;
  instructions: string;
  needs: string[];
  when: (string | (Test | Group)) | null;
  /**
   * @maxItems 30
   */
  checklist: Item[];
  kind: "cell";
  code: string;
  sketch: string;
}
