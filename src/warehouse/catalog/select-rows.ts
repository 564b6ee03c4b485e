export type { RowOptions } from "../../commands/select-rows.ts";
