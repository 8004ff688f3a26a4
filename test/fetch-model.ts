import { watched } from "../apps/cli/run.ts";
import { fetchModel } from "../model/index.ts";

export default async function setup() {
  await watched((watch) => fetchModel("smollm2-135m", watch));
}
