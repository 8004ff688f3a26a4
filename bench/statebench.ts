/** Three replicas write a sequence in turns, and a fourth gets their fragments shuffled. Beside it, the model reads the text. */
import { join } from "node:path";
import { Readable } from "node:stream";
import { parseArgs } from "node:util";
import { openMemory } from "../index.ts";
import { DEFAULT_MODEL, loadEngine } from "../model/index.ts";
import { checkFragment, openStore } from "../store/index.ts";
import { dice, finalValues, FORMATS, generate, LEVELS, render, VARIABLES } from "./assignments.ts";
import { DATA_OPTION } from "./data.ts";
import { inTempFolder, printTable } from "./report.ts";

const LENGTHS = [16, 64, 256, 4096, 64_000];
const TURNS = 16;

const { values: options } = parseArgs({
  options: {
    ...DATA_OPTION,
    model: { type: "string", default: DEFAULT_MODEL },
    /** The longest sequence that the model reads as text. The default model's context holds about 900 lines. */
    text: { type: "string", default: "256" },
  },
});

type Level = (typeof LEVELS)[number];
type Format = (typeof FORMATS)[number];

const questionOn = (name: string): string => `What is the final value of ${name}?`;
const says = (answer: string | null, value: number): boolean =>
  Number(/(?<!\w)\d+(?!.*\d)/.exec(answer ?? "")?.[0]) === value;
const share = (results: boolean[]): string =>
  results.length > 0 ? `${results.filter(Boolean).length} of ${results.length}` : "";

async function throughReplicas(
  folder: string,
  level: Level,
  format: Format,
  length: number,
): Promise<{ values: boolean[]; answer: boolean }> {
  const first = openStore(join(folder, "0"), {});
  const stores = [first, ...[1, 2, 3].map((i) => openStore(join(folder, String(i)), { secret: first.keys.secret }))];
  const memories = await Promise.all(stores.map(({ folder: path }) => openMemory({ path, model: options.model })));
  const steps = generate(level, length);
  for (let turn = 0; turn < TURNS; turn++) {
    const writer = memories[turn % 3]!;
    if (turn > 0) await writer.merge(memories[(turn - 1) % 3]!.path);
    const piece = steps.slice((turn * length) / TURNS, ((turn + 1) * length) / TURNS);
    await writer.state.apply(Readable.from([render(piece, format)]), { format, again: true });
  }

  const [reader, store] = [memories[3]!, stores[3]!];
  const roll = dice(length);
  const fragments = stores.slice(0, 3).flatMap((writer) => [...writer.fragments.all()]);
  while (fragments.length > 0)
    store.merge([checkFragment(fragments.splice(roll(fragments.length), 1)[0]!, store.keys)]);

  const truth = finalValues(steps);
  const { values } = await reader.state.get();
  const asked = VARIABLES[(LEVELS.indexOf(level) + FORMATS.indexOf(format)) % VARIABLES.length]!;
  const { answer } = await reader.ask(questionOn(asked));
  for (const open of [...memories, ...stores]) await open.close();
  return { values: VARIABLES.map((name) => values[name] === truth[name]), answer: says(answer, truth[asked]!) };
}

const rows: { level: Level; length: number; values: boolean[]; answers: boolean[]; read: boolean[] }[] = [];
for (const length of LENGTHS) {
  for (const level of LEVELS) {
    const row = { level, length, values: [] as boolean[], answers: [] as boolean[], read: [] };
    for (const format of FORMATS) {
      const { values, answer } = await inTempFolder((folder) => throughReplicas(folder, level, format, length));
      row.values.push(...values);
      row.answers.push(answer);
    }
    rows.push(row);
  }
}

// The model gets the plainest of the three formats.
const engine = await loadEngine(options.model);
for (const { level, length, read } of rows.filter((row) => row.length <= Number(options.text))) {
  const steps = generate(level, length);
  const block = await engine.encode(`These assignments were run in order.\n${render(steps, "lines").trim()}`);
  for (const name of VARIABLES)
    read.push(says((await engine.answer({ blocks: [block] }, questionOn(name))).text, finalValues(steps)[name]!));
}
await engine.close();

printTable(
  `Final values that are right, over four levels and three formats, ${options.model}`,
  ["Assignments", "state get", "ask", ...LEVELS.map((level) => `Text, ${level}`)],
  LENGTHS.map((length) => {
    const own = rows.filter((row) => row.length === length);
    return [
      length,
      share(own.flatMap(({ values }) => values)),
      share(own.flatMap(({ answers }) => answers)),
      ...own.map(({ read }) => share(read)),
    ];
  }),
);
