export { askInTime } from "./asking.ts";
export type { Unread } from "./asking.ts";
export { Desk, labelOf } from "./desk.ts";
export type { Caller, DeskStatus } from "./desk.ts";
export { Endpoint, SESSION_HEADER } from "./endpoint.ts";
export { Id, Page } from "./notes.ts";
export { serveOverStdio, TOOLS, toolsOf } from "./server.ts";
export { isOffered, READS, tool } from "./tool.ts";
export type { Tool } from "./tool.ts";
