export { canonicalDefinition, type Definition } from "./definition.ts";
export { canonicalIdentity } from "./identity.ts";
export { type Sketched, sketchInputs, type SketchOptions } from "./sketch-inputs.ts";
