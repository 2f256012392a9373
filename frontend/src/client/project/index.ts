// The client's surface for projects, apart from the chat's so that the chat page does not carry it.
export { type ChatEntry, ProjectChat } from "./chat";
export { Drafts } from "./drafts";
export { PROJECT_FILE_LIMIT_MB, Project, type ProjectFile, type Scope } from "./project";
export { type Identity, Session } from "./session";
