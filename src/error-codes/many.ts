export const many = {
  "Many definitions, and saved plans": {
    upstream_failed: "It reads the target of a definition that failed in the same command",
  },
} as const;
