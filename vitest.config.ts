import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/services/**"],
    globalSetup: "test/fetch-model.ts",
    // A model that shares its cores with other work is many times slower.
    fileParallelism: false,
    testTimeout: 180_000,
    hookTimeout: 180_000,
    // Tests that need vectors ask for them.
    env: { MASREAD_KEY: "", MASREAD_STORE: "", MASREAD_MODEL: "", MASREAD_MEANING: "off" },
    unstubEnvs: true,
  },
});
