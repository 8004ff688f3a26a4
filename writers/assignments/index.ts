export { type AssignmentFormat, type ReadAssignments, readAssignments } from "./read.ts";
export { checkAssignment, parseAmount, parseValue } from "./value.ts";
