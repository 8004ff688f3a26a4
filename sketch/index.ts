export type { Estimate } from "./estimate.ts";
export { overlap } from "./overlap.ts";
export { checkRegisters, DEFAULT_REGISTERS, type Readout, Sketch } from "./sketch.ts";
