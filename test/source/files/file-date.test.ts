import { expect, test } from "vitest";
import { hasDateInName, timeInName } from "../../../src/source/files/file-date.ts";

test.each([
  ["2020-02-02/top500-2024-01-31.csv", "2024-01-31"],
  ["crm_20240131.csv.gz", "2024-01-31"],
  ["crm_20240131235959.csv", "2024-01-31 23:59:59"],
  ["2024-01-01T0800.csv", "2024-01-01 08:00:00"],
  ["20240101_170000.json", "2024-01-01 17:00:00"],
  ["x-2024-01-01T08-30-15Z.csv", "2024-01-01 08:30:15Z"],
  ["x 2024-01-01T08:30:15+01:00.csv", "2024-01-01 08:30:15+01:00"],
  ["x_20240101T083015-0500.csv", "2024-01-01 08:30:15-0500"],
  ["x_2024-01-01T08:30:15-03:30.csv", "2024-01-01 08:30:15-03:30"],
  ["x_20240101T083015-0001.csv", "2024-01-01 08:30:15"],
  ["Report 2024-01-31 at 01.05.30 PM.csv", "2024-01-31 13:05:30"],
  ["Report 2024-01-31 at 1.05.30 PM.csv", "2024-01-31 13:05:30"],
  ["2024-01-31_2.csv", "2024-01-31"],
  ["2024-01-31_9999.csv", "2024-01-31"],
  ["2024_1_5 export (2).csv", "2024-01-05"],
  ["store-2001-2024-01.csv", "2024-01-01"],
  ["2024-01_2.csv", "2024-01-01"],
  ["Bestand 31.01.2024.xlsx", "2024-01-31"],
  ["01-31-2024.csv", "2024-01-31"],
  ["prices Jan 2024.csv", "2024-01-01"],
  ["top500 Mar 2024.csv", "2024-03-01"],
  ["prices_september2024.csv", "2024-09-01"],
  ["3 Feb 2024.csv", "2024-02-03"],
  ["Feb 3, 2024.csv", "2024-02-03"],
  ["2024-Q1.csv", "2024-01-01"],
  ["Q3 2024.csv", "2024-07-01"],
  ["sales_202402.csv", "2024-02-01"],
  ["02-2024.csv", "2024-02-01"],
])("%s is of %s", (name, date) => {
  expect(timeInName(name, undefined)).toBe(date);
});

test.each([
  "a.csv",
  "market 2024.csv",
  "12024-01-31.csv",
  "2024-02-30.csv",
  "2024-13.csv",
  "2024-01-01_2024-01-31.csv",
  "20240101_20240131.csv",
  "Jan 2024 to Mar 2024.csv",
])("%s has no one date", (name) => {
  expect(() => timeInName(name, undefined)).toThrow(/--at-filename/);
  expect(hasDateInName(name)).toBe(false);
});

test("a name whose day may be its month needs date_order", () => {
  expect(() => timeInName("01.02.2024.csv", undefined)).toThrow(/Set date_order/);
  expect(timeInName("01.02.2024.csv", "dmy")).toBe("2024-02-01");
  expect(timeInName("01-02-2024.csv", "mdy")).toBe("2024-01-02");
  expect(hasDateInName("01.02.2024.csv")).toBe(true);
});
