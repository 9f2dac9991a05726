import { dirname, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { defineConfig, type Plugin } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

const ROOT = fileURLToPath(new URL(".", import.meta.url));

/** Tests run the built simulator. Through vitest's own loader, which makes each import a getter, it is half as fast. */
const builtCode: Plugin = {
  name: "built-code",
  enforce: "pre",
  resolveId(id, importer) {
    const path = importer && id.startsWith(".") ? relative(ROOT, resolve(dirname(importer), id)) : "";
    return /^(sim|model|spec|scenarios|report|search|audit|experiments|wire|services|real|cli)\b.*\.ts$/.test(path)
      ? resolve(ROOT, "dist", path.replace(/ts$/, "js"))
      : null;
  },
};

/** What `npm run test:slow` runs, slowest first. Started late, one of them would leave the other cores idle at the end. */
// biome-ignore format: a list
const SLOW_FILES = [
  "viz/playground", "scenarios/catalogue", "search/queue", "search/command", "docs", "audit/command", "search/slices",
  "audit/cases", "cli/long-work", "viz/report", "audit/outcomes", "scenarios/claims", "search/arbitraries",
  "serve/examples", "serve/clients", "serve/exec-process", "mutants/mutants", "serve/security", "serve/records",
  "cli/experiments", "scenarios/scale", "real/command", "cli/admin/real-broker", "serve/admin-tools", "serve/java-client",
  "model/client-switches", "viz/run", "search/campaign", "cli/cli", "scenarios/patterns", "search/matcher", "switches/switches",
  "viz/story", "spec/verdicts", "cli/list", "scenarios/idle", "audit/soundness", "serve/command", "scenarios/real-cluster",
  "scenarios/determinism", "spec/properties", "switches/proposed", "viz/audit", "serve/exec-runs", "verdict/faults",
].map((name) => `test/${name}.test.ts`);

/** These replace the process's timers. */
const [SERVICES, EXAMPLES] = ["test/services/*.test.ts", "examples/*.test.ts"];

class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const slow = SLOW_FILES.flatMap((file) => files.filter(({ moduleId }) => moduleId.endsWith(`/${file}`)));
    return [...new Set([...slow, ...(await super.sort(files))])];
  }
}

export default defineConfig({
  plugins: [builtCode],
  test: {
    // These only end a test that hangs, so they leave room for a busy machine.
    testTimeout: 300_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 60_000 } },
    projects: [
      // V8 spends some ten seconds optimising the simulator in each new process, so most files share theirs.
      {
        extends: true,
        test: { name: "quick", include: ["test/**/*.test.ts"], exclude: [...SLOW_FILES, SERVICES], isolate: false },
      },
      { extends: true, test: { name: "quick-services", include: [SERVICES] } },
      { extends: true, test: { name: "slow", include: SLOW_FILES, isolate: false } },
      { extends: true, test: { name: "slow-examples", include: [EXAMPLES] } },
    ],
    setupFiles: ["test/support/setup.ts"],
    sequence: { sequencer: SlowFirst },
    maxWorkers: "100%",
    server: { deps: { external: [/\/dist\//] } },
  },
});
