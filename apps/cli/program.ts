/** Every command, in the order of the help. */
import { Command } from "commander";
import { VERSION } from "../../version.ts";
import { registerCounts } from "./counts.ts";
import { registerDemo } from "./demo.ts";
import { registerDoctor } from "./doctor.ts";
import { registerExchange } from "./exchange.ts";
import { registerInvites } from "./invites.ts";
import { registerNotes } from "./notes.ts";
import { examples } from "./options.ts";
import { registerRead } from "./read.ts";
import { registerRelay } from "./relay.ts";
import { registerReplay } from "./replay.ts";
import { registerSense } from "./sense.ts";
import { registerServers } from "./servers.ts";
import { registerState } from "./state.ts";
import { registerStore } from "./store.ts";
import { registerSync } from "./sync.ts";
import { folderPath } from "./values.ts";
import { registerWrite } from "./write.ts";

export const program = new Command("masread")
  .description("Shared memory for AI agents")
  .version(VERSION)
  .option("--store <dir>", "the store's folder (default: MASREAD_STORE, else the nearest .masread upwards)", folderPath)
  .option("--json", "print the result as JSON")
  .addHelpText("after", examples('masread add "Pump 7 is offline."', 'masread ask "Which pump is offline?"'))
  .configureHelp({ showGlobalOptions: true })
  .exitOverride();

for (const register of [
  registerDemo,
  registerWrite,
  registerRead,
  registerNotes,
  registerServers,
  registerCounts,
  registerState,
  registerSense,
  registerReplay,
  registerStore,
  registerDoctor,
  registerSync,
  registerInvites,
  registerExchange,
  registerRelay,
])
  register(program);
