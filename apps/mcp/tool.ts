import type { ToolAnnotations } from "@modelcontextprotocol/server";
import type { z } from "zod";
import type { Caller, Desk } from "./desk.ts";

/** One call of the library, as MCP and the JSON API offer it. */
export interface Tool<Input extends z.ZodObject = z.ZodObject, Result extends object = object> {
  title: string;
  description: string;
  input: Input;
  /** The arguments that only the JSON API takes. A model chooses better among few. */
  apiOnly?: string[];
  hints: ToolAnnotations;
  /** It deals in streams or variables. They have no scope, so a server with one does not offer it. */
  unscoped?: boolean;
  run(desk: Desk, args: z.infer<Input>, caller: Caller): Promise<Result>;
}

export const READS: ToolAnnotations = { readOnlyHint: true };

export function tool<Input extends z.ZodObject, Result extends object>(
  definition: Tool<Input, Result>,
): Tool<Input, Result> {
  return definition;
}

export function isOffered(desk: Desk, { hints, unscoped }: Tool): boolean {
  return !(desk.readOnly && !hints.readOnlyHint) && !(desk.scope !== undefined && unscoped);
}
