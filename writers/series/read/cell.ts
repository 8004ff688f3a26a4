/** What exports write where nothing was measured. */
const MISSING = /^(?:[-–—?.]*|[+-]?(?:nan|inf(?:inity)?)|null|nil|none|undefined|missing|#?n\/?a|nat|\\n)$/i;

/** A cell that has two readings, or that contradicts the others. */
export interface Doubt {
  problem: string;
  line: number | undefined;
}

/** Empty for anything but text and numbers. */
export function textOf(cell: unknown): string {
  if (typeof cell === "string") return cell.trim();
  return typeof cell === "number" ? String(cell) : "";
}

export function isMissing(text: string): boolean {
  return MISSING.test(text);
}
