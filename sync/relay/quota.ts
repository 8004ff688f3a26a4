import prettyBytes from "pretty-bytes";
import { MasreadError } from "../../errors.ts";

export function checkQuota(bytes: number, quotaBytes: number): void {
  if (bytes <= quotaBytes) return;
  const advice = "Purge notes, or ask its operator for more.";
  throw new MasreadError("LIMIT_EXCEEDED", `The relay's quota for a store is ${prettyBytes(quotaBytes)}. ${advice}`);
}
