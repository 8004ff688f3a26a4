// Syncs once, and reports how far that raised its memory.
import { openStore } from "../../dist/store/index.js";
import { syncOnce } from "../../dist/sync/index.js";

const store = openStore(JSON.parse(process.argv[2]).path);
const before = process.memoryUsage.rss();
let peak = before;
const { received } = await syncOnce(store, { onProgress: () => (peak = Math.max(peak, process.memoryUsage.rss())) });
process.send({ blocks: received.blocks, growth: peak - before }, () => process.disconnect());
