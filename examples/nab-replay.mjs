// Replays real series from a copy of the Numenta Anomaly Benchmark, against its labelled windows.
//
//     node examples/nab-replay.mjs NAB_FOLDER [CATEGORY] [REPORT.html]
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { renderReport, replay } from "masread";

const [folder, category = "realTraffic", report = "nab-replay.html"] = process.argv.slice(2);
if (!folder) throw new Error("Name the folder that holds NAB's data/ and labels/.");

const windows = JSON.parse(readFileSync(join(folder, "labels", "combined_windows.json"), "utf8"));
const logs = Object.entries(windows)
  .filter(([file]) => file.startsWith(category))
  .map(([file, labelled]) => ({
    file: join(folder, "data", file),
    anomalies: labelled.map(([from, to]) => ({ from, to })),
  }));

const result = await replay({ logs, writers: 2, contamination: [0] });
writeFileSync(report, renderReport(result));
console.table(result.stages);
console.log(`Findings outside every labelled window: ${result.falseFindings}. The report is ${report}.`);
