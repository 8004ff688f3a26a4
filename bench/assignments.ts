/**
 * Sequences of assignments after Ai2's StateBench, in our own generator. One general sequence is drawn, and the easier
 * levels derive from it with the same variables, values and positions.
 */
export const VARIABLES = ["A1", "B1", "C1", "D1", "E1"];
export const LEVELS = ["r-trivial", "aperiodic", "soluble", "general"] as const;
export const FORMATS = ["lines", "jsonl", "csv"] as const;

type Step =
  | { op: "set"; name: string; value: number }
  | { op: "add"; name: string; amount: number }
  | { op: "copy"; name: string; from: string }
  | { op: "swap"; name: string; with: string };

/** A seeded source of whole numbers below a bound. */
export function dice(seed: number): (below: number) => number {
  let state = 1 + seed * 7919;
  return (below) => Math.floor(((state = (state * 48_271) % 2_147_483_647) / 2_147_483_647) * below);
}

export function generate(level: (typeof LEVELS)[number], length: number): Step[] {
  const roll = dice(length);
  return Array.from({ length }, (_, i): Step => {
    const [place, offset, kind, value] = [roll(5), 1 + roll(4), roll(10), 1 + roll(99)];
    if (i < VARIABLES.length) return { op: "set", name: VARIABLES[i]!, value };
    // Where each variable is set once, the later steps go to variables that nobody asks about.
    if (level === "r-trivial") return { op: "set", name: `${"ABCDE"[place]}${i}`, value };
    const [name, other] = [VARIABLES[place]!, VARIABLES[(place + offset) % 5]!];
    if (level === "aperiodic" || kind < 1) return { op: "set", name, value };
    if (level === "soluble" || kind < 5) return { op: "add", name, amount: value };
    return kind < 7 ? { op: "copy", name, from: other } : { op: "swap", name, with: other };
  });
}

/** The truth, worked out without any of masread's code. */
export function finalValues(steps: Step[]): Record<string, number> {
  const values: Record<string, number> = {};
  for (const step of steps) {
    if (step.op === "set") values[step.name] = step.value;
    else if (step.op === "add") values[step.name]! += step.amount;
    else if (step.op === "copy") values[step.name] = values[step.from]!;
    else [values[step.name], values[step.with]] = [values[step.with]!, values[step.name]!];
  }
  return values;
}

function rightSide(step: Exclude<Step, { op: "swap" }>): string {
  return step.op === "set" ? String(step.value) : step.op === "add" ? `${step.name} + ${step.amount}` : step.from;
}

/** A spreadsheet has no swap, so there it goes through a spare cell. */
function cellEdits(step: Step): string {
  if (step.op === "swap") return `Z1,=${step.name}\n${step.name},=${step.with}\n${step.with},=Z1`;
  return `${step.name},${step.op === "set" ? "" : "="}${rightSide(step)}`;
}

export function render(steps: Step[], format: (typeof FORMATS)[number]): string {
  const line = (step: Step): string =>
    step.op === "swap" ? `swap ${step.name} ${step.with}` : `${step.name} = ${rightSide(step)}`;
  const lines = steps.map({ lines: line, jsonl: (step: Step) => JSON.stringify(step), csv: cellEdits }[format]);
  return `${format === "csv" ? "cell,value\n" : ""}${lines.join("\n")}\n`;
}
