export const many = {} as const;
