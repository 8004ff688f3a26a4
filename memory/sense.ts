import { z } from "zod";
import { DETECTORS, SeriesSettings, writeFindings } from "../writers/index.ts";
import type { Input, Reading, SenseOptions as Detecting, SeriesEvent } from "../writers/index.ts";
import { writePrepared } from "./add.ts";
import type { AddOptions, AddResult } from "./add.ts";
import type { Encoded } from "./encode.ts";
import { checked } from "./options.ts";
import type { Replica } from "./replica.ts";

export interface SenseOptions
  extends Omit<Detecting, "value" | "by" | "onRead">, Pick<AddOptions, "scope" | "writer" | "defer" | "encode"> {
  /** The fields to watch, each a series. By default, every field of numbers that is not an id. */
  value?: string | string[];
  /** The fields that tell series apart. By default, those named like `host`, `sensor` or `metric`. */
  by?: string | string[];
  /** Told of each finding once it is durable: on a live stream, as soon as its event is over. */
  onFinding?: (finding: FindingView) => void;
}

/** Times are ISO 8601, in UTC. `time` and `value` are those of the peak. */
export interface FindingView extends Pick<SeriesEvent, "series" | "kind" | "value" | "usual" | "open"> {
  id: string;
  time: string;
  start: string;
  end: string;
}

export interface SenseResult extends Pick<AddResult, "added" | "retracted">, Encoded {
  /** All that the input shows, new or not. */
  findings: FindingView[];
  /** What was made of each input: its fields, its series, and what was skipped. */
  inputs: Reading[];
}

const Sensing = SeriesSettings.extend({ detector: z.enum(DETECTORS).optional() });

function viewOf({ series, kind, time, value, usual, start, end, open }: SeriesEvent, id: string): FindingView {
  const iso = (ms: number): string => new Date(ms).toISOString();
  return { id, series, kind, time: iso(time), value, usual, start: iso(start), end: iso(end), open };
}

export async function sense(replica: Replica, given: Input | Input[], options: SenseOptions): Promise<SenseResult> {
  const { value, by } = checked(Sensing, options, "options");
  const detecting = { ...options, value, by };
  const findings = new Map<string, FindingView>();
  const inputs: Reading[] = [];
  const onFinding = (event: SeriesEvent, id: string): void => {
    const view = viewOf(event, id);
    findings.set(JSON.stringify([event.file, event.series, event.start]), view);
    options.onFinding?.(view);
  };
  const { added, retracted, encoded, deferred, deferredBecause } = await writePrepared(
    replica,
    {
      write: async (writing) => {
        const sensing = {
          ...detecting,
          root: replica.root,
          onFinding,
          onRead: (reading: Reading) => void inputs.push(reading),
        };
        let outdated = 0;
        for (const input of [given].flat()) outdated += await writeFindings(input, sensing, writing);
        return outdated;
      },
    },
    options,
  );
  return { findings: [...findings.values()], added, retracted, encoded, deferred, deferredBecause, inputs };
}
