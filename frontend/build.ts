/** Bundle each entry point in `src/views` into the Python package. */

import { rmSync } from "node:fs";
import { build } from "esbuild";

const OUTPUT_DIRECTORY = "cmwidget/widget/static";
const OPTIONS = { bundle: true, minify: true, format: "esm", target: "es2024" } as const;

rmSync(OUTPUT_DIRECTORY, { recursive: true, force: true });
await build({ ...OPTIONS, entryPoints: ["frontend/src/views/*.tsx"], outdir: OUTPUT_DIRECTORY });
await build({
  ...OPTIONS,
  entryPoints: { question: "frontend/src/questions/main.tsx" },
  outdir: "cmwidget/exercises/static",
});
