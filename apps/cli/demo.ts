/** The tour. Nothing in it is scripted but the notes and the questions: every answer is the model's. */
import type { Command } from "commander";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import prettyBytes from "pretty-bytes";
import { openMemory } from "../../memory/index.ts";
import type { AskResult, Memory, ReadMode } from "../../memory/index.ts";
import { examples, withModel } from "./options.ts";
import { plural, print, show } from "./output.ts";
import { watched } from "./run.ts";

const NOTES = [
  { writer: "code-agent", text: "The Checkout service stores its orders in the Marlin database." },
  { writer: "code-agent", text: "The Search service stores its index in the Osprey database." },
  { writer: "infra-agent", text: "The Marlin database listens on port 6417." },
  { writer: "infra-agent", text: "The Osprey database listens on port 5290." },
  { writer: "infra-agent", text: "The Heron database listens on port 7735." },
  { writer: "infra-agent", text: "The Plover database listens on port 8164." },
  { writer: "oncall-agent", text: "Backups start at 02:30 each night and take forty minutes." },
];

const QUESTIONS: { heading: string; question: string; reads: ReadMode[] }[] = [
  {
    heading: "One hop. A masked read sees one block; a colocated read has four look-alikes in one cache.",
    question: "Which port does the Osprey database listen on?",
    reads: ["masked", "colocated"],
  },
  {
    heading: "Two hops. No one writer knows this: the walk links their notes, and the model composes.",
    question: "Which port does the database of the Checkout service listen on?",
    reads: ["masked", "colocated"],
  },
  {
    heading: "Nothing stored says this.",
    question: "Which port does the Falcon database listen on?",
    reads: ["masked"],
  },
];

type Asked = AskResult & { question: string };

function renderAsked({ answer, sources, trace }: AskResult): string[] {
  const cost = `${plural(trace.evaluatedTokens, "token")} evaluated, ${(trace.ms / 1000).toFixed(1)} s`;
  const cited =
    trace.read === "masked" ? sources.map(({ writer, text }) => `              from ${writer}: ${text}`) : [];
  return [`  ${trace.read.padEnd(10)}  ${answer ?? `No evidence. ${trace.reason}`}  (${cost})`, ...cited];
}

async function tour(memory: Memory, signal: AbortSignal, tell: (...lines: string[]) => void): Promise<Asked[]> {
  tell(
    "Three agents write what they have learnt. Each note is encoded once, into a block of the model's KV cache.",
    "",
  );
  for (const note of NOTES) {
    await memory.add(note, { signal, encode: true });
    tell(`  ${note.writer.padEnd(13)} ${note.text}`);
  }
  const { blocks, disk, model } = await memory.status();
  tell("", `${plural(blocks, "sealed block")} of ${model}, ${prettyBytes(disk.blocks)} in all.`);

  const asked: Asked[] = [];
  for (const { heading, question, reads } of QUESTIONS) {
    tell("", heading, `> ${question}`);
    for (const read of reads) {
      const result = await memory.ask(question, { signal, read });
      asked.push({ question, ...result });
      tell(...renderAsked(result));
    }
  }
  tell(
    "",
    "Now with your own notes:",
    '  npx masread add "Pump 7 is offline."',
    '  npx masread ask "Which pump is offline?"',
  );
  return asked;
}

export function registerDemo(program: Command): void {
  withModel(program.command("demo"))
    .description("take the tour, in a temporary store")
    .addHelpText("after", examples("masread demo --model smollm2-135m"))
    .action(async (_: object, command: Command) => {
      const { json, model } = command.optsWithGlobals<{ json?: boolean; model?: string }>();
      const path = await mkdtemp(join(tmpdir(), "masread-demo-"));
      try {
        const memory = await openMemory({ path, model });
        const asked = await watched((watch) => memory.encode(watch))
          .then(() => watched(({ signal }) => tour(memory, signal, json ? () => {} : print)))
          .finally(() => memory.close());
        show({ asked }, json, () => []);
      } finally {
        await rm(path, { recursive: true, force: true });
      }
    });
}
