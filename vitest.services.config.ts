import { defineConfig } from "vitest/config";

/** Tests with real processes, PostgreSQL and S3. `.ci/services` installs the servers, and the tests start them. */
export default defineConfig({
  test: {
    include: ["test/services/*.services.ts"],
    fileParallelism: false,
    testTimeout: 300_000,
    hookTimeout: 120_000,
  },
});
