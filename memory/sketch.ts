import { z } from "zod";
import { Sketch } from "../sketch/index.ts";
import type { Readout } from "../sketch/index.ts";
import { canonicalStreamName } from "../store/index.ts";
import {
  canonicalDefinition,
  DATE_ORDERS,
  DECIMAL_MARKS,
  requireDefinition,
  sketchInputs,
  TABLE_FORMATS,
  writeSketches,
} from "../writers/index.ts";
import type { Definition, Input, Sketched, SketchOptions as PassOptions } from "../writers/index.ts";
import { groupsOf } from "./counts.ts";
import { checked } from "./options.ts";
import type { Replica } from "./replica.ts";

export interface SketchOptions extends Definition, Omit<PassOptions, "ends"> {
  stream: string;
}

export interface SketchResult extends Readout, Pick<Sketched, "lines" | "matched" | "skipped" | "unended"> {
  stream: string;
  groups: number;
  /** False when the stream already knew all that the input holds. */
  changed: boolean;
}

const Text = z.string().optional();
const Sketching = z.object({
  stream: z.string(),
  id: z.string(),
  by: Text,
  where: z.array(z.string()).optional(),
  pattern: Text,
  tz: Text,
  time: Text,
  foldCase: z.boolean().optional(),
  registers: z.int().optional(),
  format: z.enum(TABLE_FORMATS).optional(),
  dateOrder: z.enum(DATE_ORDERS).optional(),
  decimal: z.enum(DECIMAL_MARKS).optional(),
});

export async function sketch(replica: Replica, inputs: Input | Input[], options: SketchOptions): Promise<SketchResult> {
  const { stream, ...asked } = checked(Sketching, options, "options");
  const name = canonicalStreamName(stream);
  const definition = canonicalDefinition(asked);
  if (replica.exists) requireDefinition(replica.store, name, definition);
  const ends = replica.exists ? replica.store.streams.tails(name).map(({ end }) => end) : [];
  const pass = await sketchInputs([inputs].flat(), definition, { ...options, ends });
  const store = replica.writable();
  const changed = writeSketches(store, name, definition, pass);
  const all = groupsOf(store, name);
  const { lines, matched, skipped, unended } = pass;
  const groups = all.size - Number(all.has(""));
  return { stream: name, ...Sketch.union(all.values()).count(), groups, changed, lines, matched, skipped, unended };
}
