#!/usr/bin/env node
// Copied into the build as the program. It runs the bundle with the bytecode that the build compiled for this Node.
import { createRequire } from "node:module";

// Importing these would load all that they can export.
const require = createRequire(import.meta.url);
const { existsSync, readFileSync } = require("node:fs");
const { Script } = require("node:vm");

const bundle = new URL("main.js", import.meta.url);
const bytecode = new URL(`main-${process.version}-${process.arch}.cache`, import.meta.url);
const cachedData = existsSync(bytecode) ? readFileSync(bytecode) : undefined;
const main = new Script(readFileSync(bundle, "utf8"), { filename: bundle.href, cachedData }).runInThisContext();
main(require, import.meta);
