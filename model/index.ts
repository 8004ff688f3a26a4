export { cellCount, packBlock } from "./block.ts";
export type { Precision } from "./block.ts";
export { canonicalModel, DEFAULT_MODEL } from "./catalog.ts";
export type { Engine, Evidence, Reading } from "./engine.ts";
export { loadEngine } from "./load.ts";
export { catalogFingerprint, fetchModel, findModel } from "./locate.ts";
export { noteText, UNKNOWN } from "./recipe.ts";
