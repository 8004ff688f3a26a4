import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { compareRuns, draftExercise, renderReport, replay } from "../../index.ts";
import type { ExerciseInput, FindingView, Progress } from "../../index.ts";
import { loadExercise } from "../../replay/exercise.ts";
import { generateLog } from "../../replay/generate.ts";
import { missOf, says } from "../../replay/judge.ts";
import { commandIn, MODEL, tempFolder } from "../fixtures.ts";

const WORDING = "What was the peak value of the anomaly in {series}?";
const SMALL: ExerciseInput = { model: MODEL, seed: 7, generate: 2, writers: 2, wordings: [WORDING] };

function logFile(name: string) {
  const { points, anomaly } = generateLog(3, 0);
  const content = `time,value\n${points.map(({ time, value }) => `${new Date(time).toISOString()},${value}\n`).join("")}`;
  const folder = tempFolder({ [name]: content });
  return { folder, file: join(folder, name), anomaly, quiet: new Date(points[10]!.time).toISOString() };
}

test("findings survive faulty delivery and contamination, and an interrupted run resumes to the same result", async () => {
  const exercise: ExerciseInput = {
    ...SMALL,
    contamination: [0, 4],
    delivery: { interrupt: 1, repeat: 1 },
    controls: ["raw-log", "timestamp-only", "wrong-mask", "colocated"],
  };
  const whole = await replay(exercise);
  expect(whole.stages).toMatchObject({ writer: { passed: 2, total: 2 }, answer: { passed: 4, total: 4 } });
  expect(whole.controls).toMatchObject({
    "raw-log": { hits: 0, total: 2 },
    "timestamp-only": { hits: 0 },
    "wrong-mask": { hits: 0, other: 2 },
  });

  const controller = new AbortController();
  const stopAtThird = ({ task, done }: Progress) => task === "Asking" && done === 2 && controller.abort();
  await expect(replay(exercise, { signal: controller.signal, onProgress: stopAtThird })).rejects.toMatchObject({
    code: "ABORTED",
  });
  const tasks = new Set<string>();
  expect(await replay(exercise, { onProgress: ({ task }) => tasks.add(task) })).toEqual(whole);
  expect(tasks).not.toContain("Adding");
});

test("a missed anomaly and a lost delivery are placed at their stages, and the report shows names as text", async () => {
  const { file, anomaly, quiet } = logFile("a.csv");
  const logs = [{ file, series: "<b>oven</b>", anomalies: [{ time: anomaly.time }, { time: quiet }] }];
  const result = await replay({ ...SMALL, generate: 0, logs, delivery: { lose: 1 } });
  expect(result.trials.map(({ miss }) => miss)).toEqual(["convergence", "writer"]);
  expect(result.stages).toMatchObject({ writer: { passed: 1, total: 2 }, convergence: { passed: 0, total: 2 } });
  const page = renderReport(result);
  expect(page).toContain("&lt;b&gt;oven");
  expect(page).not.toMatch(/<b>oven|https?:|<script/);
  expect(page.match(/<circle|<rect|<details/g)).toEqual(["<rect", "<rect", "<circle", "<details", "<details"]);

  const mended = {
    ...result,
    trials: result.trials.map((trial, i) => (i === 0 ? { ...trial, miss: undefined } : trial)),
  };
  expect(compareRuns(result, mended)).toMatchObject({
    changed: [{ before: { miss: "convergence" }, after: { miss: null } }],
    unmatched: 0,
  });
});

describe("a miss", () => {
  const finding = { id: "f", series: "pump 7", value: 93.7, time: "2025-03-03T14:05:00.000Z" } as FindingView;
  const read = (text: string, mask = ["f"]) => ({ routed: ["f"], reads: [{ mask, text }] });
  test.each([
    ["routing", "93.7", { routed: ["g"], reads: [] }, undefined],
    ["addressing", "93.7", read("93.7", ["g"]), undefined],
    ["recovery", "93", read("93"), undefined],
    ["recovery", "50, not 93.7", read("50, not 93.7"), undefined],
    ["isolation", "12", read("12"), "93.7"],
    ["composition", null, read("93.7"), undefined],
    [undefined, "pump 7: 93.7", read("on 2025-03-03 14:05 it was 93.70"), undefined],
  ])("is placed at %s", (stage, answer, trace, alone) => {
    expect(missOf(answer, trace, finding, { question: "", expect: "value" }, alone)).toBe(stage);
  });
});

test("a time is right with its date before or after it, and not without", () => {
  const finding = { time: "2025-03-03T14:05:00.000Z" } as FindingView;
  const answers = ["2025-03-03 14:05 UTC", "14:05 UTC on 2025-03-03", "14:05", "2025-03-03", "2025-03-03 14:06"];
  expect(answers.filter((text) => says(text, finding, { question: "", expect: "time" }))).toEqual(answers.slice(0, 2));
});

test("a draft from the user's series is an exercise, and a slip in one is named", async () => {
  const { folder, file, anomaly } = logFile("oven.csv");
  const path = join(folder, "exercise.yaml");
  writeFileSync(path, await draftExercise([file], { folder }));
  expect(await loadExercise(path)).toMatchObject({
    logs: [{ file, anomalies: [{ series: "oven", value: anomaly.value }] }],
  });
  await expect(replay({ logs: [{ file, anomalies: [{ time: "2001-01-01" }] }] })).rejects.toThrow(
    /has no point of "oven"/,
  );
  writeFileSync(path, "generate: 1\nwriter: 2\n");
  await expect(replay(path)).rejects.toThrow(/exercise\.yaml.*"writer"/);
});

test.each([
  ["", "give logs, or a number to generate"],
  ["generate: 1\rgenerate: 2\r", '"generate" is given twice'],
  ["logs:\n\t- file: a.csv\n", "line 2"],
  ["[".repeat(1000), "more than 50 levels of nesting"],
])("an exercise file that cannot be used is refused with its cause (%#)", async (text, message) => {
  await expect(loadExercise(join(tempFolder({ "a.yaml": text }), "a.yaml"))).rejects.toThrow(message);
});

test("the command runs a file, saves its result and compares two", async () => {
  const masread = commandIn(tempFolder({ "e.json": JSON.stringify({ ...SMALL, generate: 1 }) }));
  const one = { passed: 1, total: 1 };
  expect(await masread.json("replay", "e.json", "--save", "a.json")).toMatchObject({
    stages: { writer: one, routing: one, recovery: one, answer: one },
  });
  expect((await masread("replay", "--compare", "a.json", "a.json")).stdout).toMatch(
    /answer +1\/1 -> 1\/1\n0 trials changed/,
  );
});
