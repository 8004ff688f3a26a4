/** The steps of an exercise, from writers to answers. Each is kept in the journal once it is done. */
import type { FindingView, Memory } from "../memory/index.ts";
import type { CallOptions } from "../progress.ts";
import { runControls } from "./controls.ts";
import type { Exercise, Wording } from "./exercise.ts";
import { randomFor, shuffled, unrelatedNotes } from "./generate.ts";
import type { Journal } from "./journal.ts";
import { expectedOf, missOf, readOf, traceOf } from "./judge.ts";
import type { Log } from "./logs.ts";
import type { Network } from "./network.ts";
import { scoreStages, thinned } from "./result.ts";
import type { ReplayResult, Trial } from "./result.ts";
import { liesIn, questionOn, targetOf, windowOf } from "./targets.ts";
import type { Target } from "./targets.ts";

interface Run extends CallOptions {
  exercise: Exercise;
  logs: Log[];
  journal: Journal;
  network: Network;
  reader: Memory;
}

/** The logs are dealt to the writers in turn. Each senses its own, and then they deliver in the exercise's order. */
async function writeAndDeliver({
  exercise,
  logs,
  journal,
  network,
  reader,
  signal,
  onProgress,
}: Run): Promise<FindingView[]> {
  const { seed, detector, delivery } = exercise;
  const writers = Array.from({ length: Math.min(exercise.writers, logs.length) }, (_, i) => `writer-${i + 1}`);
  const findings: FindingView[] = [];
  let done = 0;
  for (const [i, writer] of writers.entries()) {
    await network.using(writer, async (memory) => {
      for (const { source } of logs.filter((_, j) => j % writers.length === i)) {
        onProgress?.({ task: "Sensing", done: done++, total: logs.length, unit: "logs" });
        const sensed = await journal.once(["sense", source], () =>
          memory.sense(source.file, { ...source, detector, writer, signal }),
        );
        findings.push(...sensed.findings);
      }
    });
  }
  const order = {
    listed: writers,
    reversed: writers.toReversed(),
    shuffled: shuffled(writers, randomFor(seed, "order")),
  }[delivery.order];
  for (const writer of order) await journal.once(["deliver", writer], () => network.deliver(writer, reader));
  return findings;
}

async function contaminate({ exercise, logs, network, reader, signal, onProgress }: Run, level: number): Promise<void> {
  const notes = unrelatedNotes(
    exercise.seed,
    level,
    logs.flatMap(({ series }) => series.map(({ name }) => name)),
  );
  await network.using("bystander", async (memory) => {
    await memory.add(notes.slice((await memory.status()).notes), { signal, onProgress });
    await network.sync(memory);
  });
  await network.sync(reader);
}

async function hasArrived(reader: Memory, { id, time }: FindingView): Promise<boolean> {
  const { notes } = await reader.list({ since: time, until: time });
  return notes.some((note) => note.id === id) && (await reader.show(id)).blocks.length > 0;
}

/** `first` is the same question's trial at the lowest contamination. */
async function tryOne(
  { reader, signal }: Run,
  target: Target,
  wording: Wording,
  contamination: number,
  first?: Trial,
): Promise<Trial> {
  const { truth, finding } = target;
  const question = questionOn(target, wording);
  const trial = { series: truth.series, anomaly: new Date(truth.from).toISOString(), contamination, question };
  if (!finding) return { ...trial, expected: null, answer: null, miss: "writer" };
  const expected = expectedOf(finding, wording);
  if (!(await hasArrived(reader, finding))) return { ...trial, expected, answer: null, miss: "convergence" };
  const result = await reader.ask(question, { ...windowOf(target), signal });
  const trace = traceOf(result);
  const miss = missOf(result.answer, trace, finding, wording, first?.trace && readOf(first.trace, finding));
  return { ...trial, expected, answer: result.answer, miss, trace };
}

async function tryAll(run: Run, targets: Target[]): Promise<Trial[]> {
  const { exercise, journal, signal, onProgress } = run;
  const asks = targets.flatMap((target) => exercise.wordings.map((wording) => ({ target, wording })));
  const trials: Trial[] = [];
  for (const level of exercise.contamination) {
    if (level > 0) await journal.once(["contaminate", level], () => contaminate(run, level));
    for (const [i, { target, wording }] of asks.entries()) {
      signal?.throwIfAborted();
      onProgress?.({
        task: "Asking",
        done: trials.length,
        total: asks.length * exercise.contamination.length,
        unit: "questions",
      });
      trials.push(await journal.once(["ask", level, i], () => tryOne(run, target, wording, level, trials[i])));
    }
  }
  return trials;
}

export async function play(run: Run): Promise<Omit<ReplayResult, "seed" | "model">> {
  const findings = await writeAndDeliver(run);
  const truths = run.logs.flatMap((log) => log.truths);
  const targets = truths.map((truth) => targetOf(truth, findings));
  const trials = await tryAll(run, targets);
  const found = targets.flatMap(({ finding, ...rest }) => (finding ? [{ ...rest, finding }] : []));
  const delivered = [];
  for (const target of found) if (await hasArrived(run.reader, target.finding)) delivered.push(target);
  return {
    stages: scoreStages({ passed: found.length, total: targets.length }, trials),
    falseFindings: findings.filter((finding) => !truths.some((truth) => liesIn(truth, finding))).length,
    controls: await runControls(run, delivered),
    trials,
    series: run.logs
      .flatMap((log) => log.series)
      .map(({ name, points }) => ({
        name,
        points: thinned(points),
        truths: truths.flatMap(({ series, ...window }) => (series === name ? [window] : [])),
        findings: findings.filter(({ series }) => series === name),
      })),
  };
}
