import prettyMs from "pretty-ms";

export const number = (value: number): string => value.toLocaleString("en", { maximumSignificantDigits: 15 });

export const compact = (value: number): string => value.toLocaleString("en", { notation: "compact" });

export const percent = (share: number): string => share.toLocaleString("en", { style: "percent" });

export const plural = (count: number, noun: string): string => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export const duration = (ms: number): string => prettyMs(Math.round(ms));

export const shortId = (id: string): string => id.slice(0, 8);

export const clock = (at: string): string =>
  new Date(at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
