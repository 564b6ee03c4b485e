import { connecting } from "./error-codes/connecting.ts";
import { defining } from "./error-codes/defining.ts";
import { general } from "./error-codes/general.ts";
import { many } from "./error-codes/many.ts";
import { mending } from "./error-codes/mending.ts";
import { output } from "./error-codes/output.ts";
import { reading } from "./error-codes/reading.ts";
import { repairing } from "./error-codes/repairing.ts";
import { sources } from "./error-codes/sources.ts";
import { times } from "./error-codes/times.ts";
import { writing } from "./error-codes/writing.ts";

/** Every code that a refusal or blocker can have, by topic. Scripts match on them, so a code is never renamed. */
export const errorCodes = {
  ...general,
  ...connecting,
  ...defining,
  ...sources,
  ...writing,
  ...times,
  ...reading,
  ...output,
  ...many,
  ...mending,
  ...repairing,
} as const;

type Topics = typeof errorCodes;

export type ErrorCode = { [Topic in keyof Topics]: keyof Topics[Topic] }[keyof Topics];
