export const repairing = {} as const;
