/**
 * The SQLite driver is native, and an optional dependency. So an install that cannot build it still succeeds, and the
 * first use can say what to do, where npm would print a page of compiler errors.
 */
import type Sqlite from "better-sqlite3";
import { createRequire } from "node:module";
import { codeOf, MasreadError, messageOf } from "../errors.ts";

const BUILD_TOOLS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: "Xcode's command line tools (`xcode-select --install`)",
  win32: "Python and Visual Studio's C++ build tools",
};

let driver: typeof Sqlite | undefined;

function whyUnusable(cause: unknown): string {
  const tools = BUILD_TOOLS[process.platform] ?? "python3, make and a C++ compiler";
  if (codeOf(cause) === "MODULE_NOT_FOUND") {
    const why = "npm leaves it out when it can download no binary and finds no compiler, and with --omit=optional";
    const cure = `Use Node 22.14 or later, which needs no compiler, or get ${tools}. Then install masread again.`;
    return `is not installed: ${why}. ${cure}`;
  }
  const why = messageOf(cause).includes("bindings file")
    ? "was not built, as happens when install scripts are off"
    : `does not load, as happens after a change of Node (${messageOf(cause).split("\n")[0]})`;
  return `${why}. Run \`npm rebuild better-sqlite3\` where masread is installed. That may need ${tools}.`;
}

function loadDriver(): typeof Sqlite {
  const require = createRequire(import.meta.url);
  const failure = (why: string, cause?: unknown): MasreadError =>
    new MasreadError("FAILED", `SQLite's driver, better-sqlite3, ${why}`, { cause });
  try {
    // npm picks the release that suits this Node. Other installers take the latest, which would crash the process.
    const { version } = require("better-sqlite3/package.json") as { version: string };
    if (parseInt(version) >= 13 && Number(process.versions["napi"]) < 10) {
      throw failure(`is at ${version}, which needs Node 22.14 or later. Upgrade Node, or install better-sqlite3@12.`);
    }
    const loaded = require("better-sqlite3") as typeof Sqlite;
    // Only a connection loads the native part.
    new loaded(":memory:").close();
    return loaded;
  } catch (cause) {
    throw cause instanceof MasreadError ? cause : failure(whyUnusable(cause), cause);
  }
}

export function connect(path: string, options?: Sqlite.Options): Sqlite.Database {
  return new (driver ??= loadDriver())(path, options);
}
