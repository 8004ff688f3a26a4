export { type CanonicalDefinition, canonicalDefinition, type Definition } from "./definition.ts";
export { canonicalIdentity } from "./identity.ts";
export { type Sketched, sketchInputs, type SketchOptions, type SkippedLine } from "./sketch-inputs.ts";
export type { LogFormat } from "./source.ts";
