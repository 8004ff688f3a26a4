export { cellCount, packBlock } from "./block.ts";
export type { Precision } from "./block.ts";
export { cacheFolder, canonicalModel, DEFAULT_MODEL, EMBEDDER } from "./catalog.ts";
export type { Embedder, Embedding } from "./embedder.ts";
export type { Engine, Evidence, Reading, Watch } from "./engine.ts";
export { checkModel, loadEmbedder, loadEngine } from "./load.ts";
export { catalogFingerprint, fetchModel, findModel } from "./locate.ts";
export { LATER, noteText, UNKNOWN } from "./recipe.ts";
export { Queue } from "./turns.ts";
