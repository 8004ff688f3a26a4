export { ASSIGNMENT_FORMATS, type AssignmentOptions, readAssignments } from "./read.ts";
export { checkAssignment, parseAmount, parseValue } from "./value.ts";
