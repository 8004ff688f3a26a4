export { type Assignment, assignmentSchema, canonicalName, formatAssignment } from "./assignment.ts";
export { type Batch, batchSchema, stampAfter } from "./batch.ts";
export { type Failure, fold, type State } from "./fold.ts";
export { history, type Step } from "./history.ts";
export { isDecimal, type Value } from "./value.ts";
