export type { TableEntry } from "../../commands/tables.ts";
