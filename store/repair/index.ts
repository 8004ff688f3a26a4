export { closePending } from "./aside.ts";
export { claimBlocks, setAsideBlock } from "./blocks.ts";
export { fittingKeys, mendKey } from "./key.ts";
export { repairingAlone } from "./lock.ts";
export { rebuildDatabase } from "./rebuild.ts";
