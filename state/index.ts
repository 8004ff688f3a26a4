export { apply } from "./apply.ts";
export { type Assignment, assignmentSchema, canonicalName, formatAssignment } from "./assignment.ts";
export { type Batch, batchSchema } from "./batch.ts";
export { Fold } from "./fold.ts";
export { history } from "./history.ts";
export { compareNumbers, isDecimal, sum, type Value } from "./value.ts";
