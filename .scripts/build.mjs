// Builds yore into dist/, or into the folder given.
import { rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { bundle, root, workerEntry } from "./bundle.mjs";
import { bundledLicences } from "./licences.mjs";

const outdir = resolve(process.argv[2] ?? join(root, "dist"));

// V8's compile cache (Node 22 on) only serves modules that are loaded after it is turned on.
const launcher = `#!/usr/bin/env node
import module from "node:module";
module.enableCompileCache?.();
await import("./main.mjs");
`;

rmSync(outdir, { recursive: true, force: true });
const { metafile } = await bundle({ main: "src/cli/main.ts", ...workerEntry }, outdir);
writeFileSync(join(outdir, "yore.mjs"), launcher, { mode: 0o755 });
writeFileSync(join(outdir, "LICENCES.txt"), bundledLicences(root, Object.keys(metafile.inputs)));
