import { asking } from "./error-codes/asking.ts";
import { connecting } from "./error-codes/connecting.ts";
import { defining } from "./error-codes/defining.ts";
import { general } from "./error-codes/general.ts";
import { loading } from "./error-codes/loading.ts";
import { mending } from "./error-codes/mending.ts";
import { sources } from "./error-codes/sources.ts";

/** Every code that a refusal or blocker can have, by topic. Scripts match on them, so a code is never renamed. */
export const errorCodes = {
  ...general,
  ...connecting,
  ...defining,
  ...sources,
  ...loading,
  ...asking,
  ...mending,
} as const;

type Topics = typeof errorCodes;

export type ErrorCode = { [Topic in keyof Topics]: keyof Topics[Topic] }[keyof Topics];
