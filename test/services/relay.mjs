import { startRelay } from "../../dist/sync/index.js";

const relay = await startRelay(JSON.parse(process.argv[2]));
process.once("SIGTERM", () => void relay.close());
process.send(relay.url, () => process.disconnect());
