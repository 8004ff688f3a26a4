/** What the sealed parts of a fragment hold. Fields and kinds that this release does not know are ignored. */
import { z } from "zod";
import { batchSchema } from "../state/index.ts";
import { ContentId, NoteId, Retractable, StreamId } from "./ids.ts";

const Count = z.int().nonnegative();

/** A note as a vector of signed bytes, and the model that made it. */
export const Meaning = z.object({ model: z.string(), vector: z.instanceof(Buffer) });
export type Meaning = z.infer<typeof Meaning>;

/** A note's keyed tags. `counts[i]` belongs to `tags[i]`, and `length` is the note's size in words. */
export const Sidecar = z
  .object({ version: Count, length: Count, tags: z.array(Count), counts: z.array(Count), meaning: Meaning.optional() })
  .refine(({ tags, counts }) => tags.length === counts.length && new Set(tags).size === tags.length);
export type Sidecar = z.infer<typeof Sidecar>;

/** All of a note but its block. A latent-only store leaves out `text` and `routeBy`. */
export const Card = z.object({
  text: z.string().optional(),
  routeBy: z.string().optional(),
  subject: z.string().optional(),
  scope: z.string().optional(),
  writer: z.string().optional(),
  ref: z.string().optional(),
  file: z.string().optional(),
  line: Count.optional(),
  /** Set when the tags were made from `routeBy`, so that they say nothing of the words in the block. */
  routedByProxy: z.boolean().optional(),
  /** Shared by the passages of one long text, which are replaced and forgotten together. */
  whole: z.string().optional(),
  /** The kind of event, when `sense` wrote it. */
  finding: z.string().optional(),
  sidecar: Sidecar,
});
export type Card = z.infer<typeof Card>;

export const NotePayload = z.object({ card: Card.optional(), modelName: z.string().optional() });
export type NotePayload = z.infer<typeof NotePayload>;

/** The greatest time that `Date` can hold. */
const MAX_TIME = 8.64e15;
const Time = z.number().min(-MAX_TIME).max(MAX_TIME);

export const NoteMeta = z.object({
  kind: z.literal("note"),
  note: NoteId,
  content: ContentId,
  generation: Count,
  /** A keyed hash of the text and ref alone. It outlasts a purge, so a renamed heading cannot bring a passage back. */
  gist: z.string().optional(),
  /** A keyed hash of the gist and the scope, which a purge would otherwise take with the card. 0.1.0 wrote none. */
  scopedGist: z.string().optional(),
  /** Present with a card. Of a note's cards, the greatest (at, revision, fragment id) counts. */
  at: Time.optional(),
  revision: Count.optional(),
  replaces: z.array(NoteId).optional(),
  /** Present with a block: the fingerprint of the model that made it. */
  model: z.string().optional(),
});
export type NoteMeta = z.infer<typeof NoteMeta>;

/** Why a note is no longer live, weakest first. The strongest reason on record counts. */
export const REASONS = ["replaced", "forgotten", "purged"] as const;
export type Reason = (typeof REASONS)[number];

const RetractionMeta = z.object({
  kind: z.literal("retraction"),
  notes: z.array(Retractable),
  reason: z.enum(REASONS),
});

export const SketchMeta = z.object({
  kind: z.literal("sketch"),
  stream: StreamId,
  /** A keyed hash of the payload's definition. */
  definition: z.string().optional(),
  /** The note that carries it. It counts only while that is live. */
  note: NoteId.optional(),
  /** Present with an `end`: the id by which it is retracted once the whole line has been read. */
  tail: Retractable.optional(),
});
export type SketchMeta = z.infer<typeof SketchMeta>;

export const SketchPayload = z.object({
  name: z.string(),
  definition: z
    .object({
      id: z.string(),
      by: z.string().optional(),
      where: z.array(z.string()),
      pattern: z.string().optional(),
      tz: z.string(),
      foldCase: z.boolean(),
    })
    .optional(),
  groups: z.array(z.tuple([z.string(), z.instanceof(Buffer)])),
  /** Where the input ended, for the sketch of a last line that may be cut short. */
  end: z.object({ size: Count, hash: z.string() }).optional(),
});
export type SketchPayload = z.infer<typeof SketchPayload>;

const AssignmentsMeta = z.object({ kind: z.literal("assignments") });

export const AssignmentsPayload = batchSchema.extend({ at: Time, writer: z.string().optional() });
export type AssignmentsPayload = z.infer<typeof AssignmentsPayload>;

/** The kinds that this release indexes. */
export const Meta = z.discriminatedUnion("kind", [NoteMeta, RetractionMeta, SketchMeta, AssignmentsMeta]);
export type Meta = z.infer<typeof Meta>;
