/** The tools for what code works out exactly: counts, values and the status. */
import { z } from "zod";
import { MasreadError } from "../../errors.ts";
import { READS, tool } from "./tool.ts";

export const count = tool({
  title: "Count distinct things",
  description:
    "Count the distinct users, hosts or other identities in log streams that were sketched into the memory, or how " +
    "many two streams share. Call it without arguments to see which streams there are. It does not count notes: " +
    "status does. Unless a result is exact, low and high are its 95% interval.",
  input: z.strictObject({
    streams: z
      .array(z.string())
      .max(1000)
      .default([])
      .describe('Each is "STREAM" or "STREAM:GROUP". The count is of their union.'),
    groups: z.boolean().optional().describe("Also give the figures of each group."),
    overlap: z.boolean().optional().describe("Give what exactly two streams share, instead of their union."),
  }),
  hints: READS,
  unscoped: true,
  async run({ memory }, { streams, groups, overlap }) {
    if (!overlap) return streams.length === 0 ? memory.streams() : memory.count(streams, { groups });
    if (streams.length !== 2) throw new MasreadError("INVALID_INPUT", "An overlap is of exactly two streams.");
    return memory.overlap(streams[0]!, streams[1]!, { groups });
  },
});

const Name = z.string().optional().describe("The variable. Letter case counts. Leave it out to get all of them.");

function needed<Value>(value: Value | undefined, name: string, action: string): Value {
  if (value === undefined) throw new MasreadError("INVALID_INPUT", `The action "${action}" needs "${name}".`);
  return value;
}

/** What stands for `state` on a read-only server. */
export const readState = tool({
  title: "Read shared values",
  description: "Read the named values that agents share, such as counters, flags and statuses, or the history of one.",
  input: z.strictObject({ action: z.enum(["get", "history"]).default("get"), name: Name }),
  hints: READS,
  unscoped: true,
  run: async ({ memory: { state } }, { action, name }) =>
    action === "get" ? state.get(name) : state.history(needed(name, "name", action)),
});

export const state = tool({
  title: "Read or change shared values",
  description:
    "Read or change named values that agents share, such as counters, flags and statuses. Code does the arithmetic, " +
    "and no agent's add is lost. Use it instead of remember for a number or a status that changes often.",
  input: z.strictObject({
    action: z
      .enum(["get", "history", "set", "add", "copy", "swap"])
      .optional()
      .describe("The default is set if there is a value, else get. With copy, name takes the value of other."),
    name: Name,
    value: z.union([z.number(), z.string()]).optional().describe("What to set, or the amount to add."),
    other: z.string().optional().describe("The second variable of copy and swap."),
    key: z.string().optional().describe("Changes with the same key count once, which makes a retry safe."),
  }),
  hints: { readOnlyHint: false, destructiveHint: true, idempotentHint: false },
  unscoped: true,
  async run(desk, { name, value, other, key, action = value === undefined ? "get" : "set" }, caller) {
    if (action === "get" || action === "history") return readState.run(desk, { action, name }, caller);
    const options = { key, writer: caller.writer };
    const variable = needed(name, "name", action);
    return action === "set" || action === "add"
      ? desk.memory.state[action](variable, needed(value, "value", action), options)
      : desk.memory.state[action](variable, needed(other, "other", action), options);
  },
});

export const status = tool({
  title: "Status of the memory",
  description: "See how many notes the memory holds, whether its model is ready, and whether it is in sync.",
  // Some clients give a tool without arguments a dummy one.
  input: z.object({}),
  hints: READS,
  run: (desk) => desk.status(),
});
