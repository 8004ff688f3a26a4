import { watched } from "../apps/cli/run.ts";
import { EMBEDDER, fetchModel } from "../model/index.ts";

export default async function setup() {
  for (const model of ["smollm2-135m", EMBEDDER.name]) await watched((watch) => fetchModel(model, watch));
}
