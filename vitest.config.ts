import { dirname, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { defineConfig, type Plugin } from "vitest/config";

const ROOT = fileURLToPath(new URL(".", import.meta.url));

/** Tests run the built simulator. Through vitest's own loader, which makes each import a getter, it is half as fast. */
const builtCode: Plugin = {
  name: "built-code",
  enforce: "pre",
  resolveId(id, importer) {
    const path = importer && id.startsWith(".") ? relative(ROOT, resolve(dirname(importer), id)) : "";
    return /^(sim|model|scenarios|wire|services|cli)\b.*\.ts$/.test(path)
      ? resolve(ROOT, "dist", path.replace(/ts$/, "js"))
      : null;
  },
};

export default defineConfig({
  plugins: [builtCode],
  test: {
    include: ["test/**/*.test.ts", "examples/*.test.ts"],
    testTimeout: 120_000,
    maxWorkers: "100%",
    server: { deps: { external: [/\/dist\//] } },
  },
});
