import { canonicalName } from "../../state/index.ts";

const CELL = /^\$?[a-z]{1,3}\$?\d+$/i;

/** The variables of one input. */
export class Names {
  private readonly isSheet: boolean;
  /** Each name that was used, and in a sheet each cell in upper case, to the variable that it stands for. */
  private readonly used = new Map<string, string>();

  constructor(isSheet: boolean) {
    this.isSheet = isSheet;
  }

  /** In a sheet, a1, A1 and $A$1 are one cell, which is named as the file first spells it. */
  resolve(word: string): string {
    const name = canonicalName(word);
    const cell = this.isSheet && CELL.test(name) ? name.replaceAll("$", "") : undefined;
    const key = cell?.toUpperCase() ?? name;
    if (!this.used.has(key)) this.used.set(key, cell ?? name);
    return this.used.get(key) ?? name;
  }

  isKnown(name: string): boolean {
    return this.used.has(name);
  }
}
