// Bundles the pages. Each is one file, with its styles, its code and the licences of the libraries in it.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const read = (...path) => readFileSync(join(ROOT, ...path), "utf8");

/** The page may run its own code and nothing else, and may fetch nothing. */
const POLICY =
  "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'; worker-src blob:; img-src data:";

async function bundle(entry, constants = {}) {
  const { outputFiles, metafile } = await build({
    absWorkingDir: ROOT,
    entryPoints: [`viz/${entry}`],
    define: Object.fromEntries(Object.entries(constants).map(([name, value]) => [name, JSON.stringify(value)])),
    tsconfig: "viz/tsconfig.json",
    target: "es2023",
    charset: "utf8",
    bundle: true,
    minify: true,
    write: false,
    metafile: true,
  });
  const used = Object.entries(Object.values(metafile.outputs)[0].inputs).filter(([, input]) => input.bytesInOutput > 0);
  const packages = used.flatMap(([path]) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []);
  return { code: outputFiles[0].text, packages };
}

/** seedrandom has its licence in its README. */
function licenceOf(folder) {
  const file = readdirSync(join(ROOT, folder)).find((name) => /^licen[cs]e/i.test(name));
  const text = file ? read(folder, file) : read(folder, "README.md").replace(/^.*(?=^LICENSE)/ms, "");
  return `${folder.replace(/.*node_modules\//, "")}\n\n${text.trim()}`;
}

function yamlFiles(folder) {
  const names = readdirSync(join(ROOT, folder)).filter((name) => name.endsWith(".yaml"));
  return Object.fromEntries(names.sort().map((name) => [basename(name, ".yaml"), read(folder, name)]));
}

async function writePage(file, style, script, { slot = "", otherPackages = [] }) {
  const licences = [...new Set([...script.packages, ...otherPackages])].sort().map(licenceOf).join("\n\n\n");
  const page = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<link rel="icon" href="data:,">
<title>highwater</title>
<style>${(await bundle(style)).code}</style>
<main><p>Loading. If this stays, the file is cut short or JavaScript is off.</p></main>
<script>${script.code.replaceAll("<!--", "\\x3C!--")}</script>
${slot}
<!-- Made by highwater (Apache License 2.0), with these libraries.

${licences.replaceAll("--", "")}
-->
</html>
`;
  mkdirSync(dirname(join(ROOT, file)), { recursive: true });
  writeFileSync(join(ROOT, file), page);
}

await writePage("dist/viz/report.html", "style/report.css", await bundle("report.tsx"), {
  slot: '<script type="text/plain" id="recording">RECORDING</script>',
});

for (const name of ["sweep", "audit"]) {
  await writePage(`dist/viz/${name}.html`, `style/${name}.css`, await bundle(`${name}.tsx`), {
    slot: '<script type="application/json" id="data">DATA</script>',
  });
}

const worker = await bundle("playground/worker.ts");
const site = await bundle("site.tsx", {
  WORKER_SOURCE: worker.code,
  CATALOGUE: yamlFiles("scenarios/catalogue"),
  LESSON_FILES: yamlFiles("viz/lessons"),
});
await writePage("dist/viz/site/index.html", "style/site.css", site, { otherPackages: worker.packages });
