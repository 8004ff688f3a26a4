import { defineConfig } from "vitest/config";

/** Tests with real processes, PostgreSQL, S3 and Chromium. `.ci/services` installs those, and the tests start them. */
export default defineConfig({
  test: {
    include: ["test/services/*.services.ts"],
    fileParallelism: false,
    testTimeout: 300_000,
    hookTimeout: 120_000,
    globalSetup: "test/fetch-model.ts",
    env: { MASREAD_KEY: "", MASREAD_STORE: "", MASREAD_MODEL: "", MASREAD_SERVER_TOKEN: "", MASREAD_TURNS: "" },
    unstubEnvs: true,
  },
});
