import { describe, expect, test } from "vitest";
import { realServer, useDatabase } from "../support/database.ts";
import { desk } from "./desk.ts";
import { keys, without } from "./terminal.ts";

const db = useDatabase();
const { enter, esc, down, tab } = keys;
const [ctrlG, ctrlX] = ["\u0007", "\u0018"];

describe.runIf(realServer)("handing an answer on", () => {
  test("a wide result opens in the grid, and the last result is exported with a switch set", async () => {
    const { open, read } = desk(db.url);
    const yore = open();
    await yore.sees("Browse");
    await yore.press(`:${ctrlX}`, "There is no result yet");
    const columns = Array.from({ length: 12 }, (_, at) => `n c${at}_of_many`).join(", ");
    await yore.press(`select ${columns} from generate_series(1, 300) n;${enter}`, "Result", "1 of 300", "more →");
    await yore.press(esc, "300 rows; ctrl+g opens them in a grid");
    await yore.press(`select '=1' a;${enter}`, "(1 row)");
    await yore.press(ctrlG, "1 of 1");
    await yore.press(`${esc}`, without("1 of 1"));
    await yore.press(`${ctrlX}${tab}`, "result.xlsx", "● no");
    await yore.press(`${tab.repeat(3)}${down}yes`, "result.csv", "● yes");
    await yore.press(" ", "● no");
    await yore.press(` ${enter}`, "Wrote 1 row to result.csv");
    expect(read("result.csv")).toBe("a\n=1\n");
  });
});
