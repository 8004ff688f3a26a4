import { createRequire } from "node:module";

export const { version: VERSION } = createRequire(import.meta.url)("masread/package.json") as { version: string };
