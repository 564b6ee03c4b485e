#!/usr/bin/env node
// Copied into the build as the program. It runs the bundle with the bytecode that the build compiled for this Node.
import { createRequire } from "node:module";

// Importing these would load all that they can export.
const require = createRequire(import.meta.url);
const { existsSync, readFileSync } = require("node:fs");
const { Script } = require("node:vm");

function loadMain() {
  const bytecode = new URL(`main-${process.version}-${process.arch}.cache`, import.meta.url);
  if (!existsSync(bytecode)) {
    // Another Node than the build's keeps a cache of its own, from version 22 on.
    require("node:module").enableCompileCache?.();
    return require("./main.cjs");
  }
  const bundle = new URL("main.cjs", import.meta.url);
  const options = { filename: bundle.href, cachedData: readFileSync(bytecode) };
  return new Script(readFileSync(bundle, "utf8"), options).runInThisContext();
}

loadMain()(require, import.meta);
