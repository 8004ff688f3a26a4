/**
 * One store of 101 stories for each shape: half are look-alikes, and half are of other shapes. A question at
 * contamination c is asked through a window of time that admits its own story and c others, so that each note is encoded
 * once. At 100 the window is the whole store.
 */
import { openMemory } from "../../index.ts";
import type { AskResult, Memory, ReadMode } from "../../index.ts";
import { loadEngine } from "../../model/index.ts";
import { spread } from "../data.ts";
import { inTempFolder } from "../report.ts";
import { seeded, SHAPES } from "./stories.ts";
import type { Shape, Story } from "./stories.ts";

const STORIES = 101;
const START = Date.UTC(2025, 0, 1);
const HOUR = 3_600_000;

export const STAGES = ["routing", "addressing", "recovery", "composition"] as const;

export interface Trial {
  model: string;
  shape: Shape;
  level: number;
  read: ReadMode;
  /** The first stage that failed. */
  missed: (typeof STAGES)[number] | undefined;
}

export interface Plan {
  model: string;
  seed: number;
  shapes: Shape[];
  levels: number[];
  /** The questions of each shape, for each read. */
  reads: [ReadMode, number][];
  onTrial: (trial: Trial, story: Story, result: AskResult) => void;
}

const isRight = (text: string | null, { answer, rival }: Story): boolean =>
  text !== null && text.includes(answer) && !(rival && text.includes(rival));

function missedStage(story: Story, ids: string[], { answer, trace }: AskResult): Trial["missed"] {
  if (isRight(answer, story)) return undefined;
  const read = trace.steps.flatMap(({ mask }) => mask);
  const reached = [...read, ...trace.routing.notes.map(({ id }) => id)];
  if (!ids.every((id) => reached.includes(id))) return "routing";
  if (!read.includes(ids.at(-1)!)) return "addressing";
  const figure = /\d{4}/.exec(story.notes.at(-1)!)![0];
  return trace.steps.some(({ text }) => text.includes(figure)) ? "composition" : "recovery";
}

function storiesOf(shape: Shape, seed: number): Story[] {
  const draw = seeded(seed);
  const others = Object.values(SHAPES).filter((make) => make !== SHAPES[shape]);
  return Array.from({ length: STORIES }, (_, i) => (i % 2 === 0 ? SHAPES[shape] : draw.among(...others))(draw));
}

async function runShape(memory: Memory, shape: Shape, { model, seed, levels, reads, onTrial }: Plan): Promise<void> {
  const placed: { story: Story; place: number; ids: string[] }[] = [];
  for (const [place, story] of storiesOf(shape, seed).entries()) {
    const notes = [...story.notes, ...(story.spare ?? [])];
    const { ids } = await memory.add(notes, { scope: shape, at: new Date(START + place * HOUR), defer: true });
    if (place % 2 === 0) placed.push({ story, place, ids: ids.slice(0, story.notes.length) });
  }
  const asked = spread(placed, Math.max(...reads.map(([, count]) => count)));
  for (const [read, count] of reads) {
    for (const { story, place, ids } of spread(asked, count)) {
      for (const level of levels) {
        const first = Math.max(0, Math.min(STORIES - 1 - level, place - Math.floor(level / 2)));
        const [since, until] = [first - 0.5, first + level + 0.5].map((at) => new Date(START + at * HOUR));
        const result = await memory.ask(story.question, { scope: shape, since, until, read });
        onTrial({ model, shape, level, read, missed: missedStage(story, ids, result) }, story, result);
      }
    }
  }
}

export function runTrials(plan: Plan): Promise<void> {
  return inTempFolder(async (path) => {
    const memory = await openMemory({ path, model: plan.model });
    for (const shape of plan.shapes) await runShape(memory, shape, plan);
    await memory.close();
  });
}

/** Each question is put to the last note of a look-alike. Gives how many answers have that note's value, and how many the right one. */
export async function runWrongMask(
  { model, seed, shapes }: Plan,
  count: number,
): Promise<Record<"n" | "wrong" | "right", number>> {
  const engine = await loadEngine(model);
  const counts = { n: 0, wrong: 0, right: 0 };
  for (const shape of shapes.filter((name) => name !== "symmetric" && name !== "natural")) {
    const draw = seeded(seed);
    for (let i = 0; i < count; i++, counts.n++) {
      const [story, other] = [SHAPES[shape](draw), SHAPES[shape](draw)];
      const { text } = await engine.answer({ blocks: [await engine.encode(other.notes.at(-1)!)] }, story.question);
      counts.wrong += Number(isRight(text, other));
      counts.right += Number(isRight(text, story));
    }
  }
  await engine.close();
  return counts;
}
