import { z } from "zod";
import { STATE_LIMITS } from "../limits.ts";
import { isDecimal, isWithinLimits } from "./value.ts";

const { digits, nameLength, textLength } = STATE_LIMITS;

/** Names are compared in this form. Letter case counts: to take x for X would overwrite a value unseen. */
export function canonicalName(name: string): string {
  return name.trim().normalize("NFC");
}

const name = z
  .string()
  .min(1, "a variable needs a name")
  .max(nameLength, `a name has at most ${nameLength} characters`)
  .refine((text) => text === canonicalName(text), "a name must be trimmed and in Unicode form NFC")
  .refine((text) => !/[\p{Cc}\p{Cs}]/u.test(text), "a name cannot hold line breaks or control characters");

const decimal = z
  .string()
  .refine(isDecimal, { error: "only a number can be added", abort: true })
  .refine(isWithinLimits, `a number has at most ${digits} digits on each side of the point. Put text in quotes`);

const value = z.discriminatedUnion("type", [
  z.object({ type: z.literal("number"), text: decimal }),
  z.object({
    type: z.literal("text"),
    text: z.string().max(textLength, `a text has at most ${textLength} characters`),
  }),
]);

/** The stored form. `name` is the variable that changes; a copy with `plus` is `x = y + 5`. */
export const assignmentSchema = z.discriminatedUnion("op", [
  z.object({ op: z.literal("set"), name, value }),
  z.object({ op: z.literal("add"), name, amount: decimal }),
  z.object({ op: z.literal("copy"), name, from: name, plus: decimal.optional() }),
  z.object({ op: z.literal("swap"), name, with: name }),
]);

export type Assignment = z.infer<typeof assignmentSchema>;

/** The assignment as people write it. */
export function formatAssignment(assignment: Assignment): string {
  const term = (amount: string): string => (amount.startsWith("-") ? ` - ${amount.slice(1)}` : ` + ${amount}`);
  switch (assignment.op) {
    case "set": {
      const { type, text } = assignment.value;
      return `${assignment.name} = ${type === "text" ? JSON.stringify(text) : text}`;
    }
    case "add":
      return `${assignment.name} = ${assignment.name}${term(assignment.amount)}`;
    case "copy":
      return `${assignment.name} = ${assignment.from}${assignment.plus === undefined ? "" : term(assignment.plus)}`;
    case "swap":
      return `swap ${assignment.name} ${assignment.with}`;
  }
}
