/** A history that was kept by hand, with the faults that such tables gather. */
import { literal } from "../warehouse/sql.ts";
import { pick, roll } from "./chance.ts";

export function createStaffSql(now: Date): string {
  const monthsAgo = (months: number): string =>
    `date_trunc('month', ${literal(now.toISOString())}::timestamptz, 'UTC') - interval '${months} months'`;
  const add = "INSERT INTO dwh.employee_history SELECT employee_id, name";
  return `
    CREATE TABLE shop.employee (employee_id integer PRIMARY KEY, name text NOT NULL, job text NOT NULL, hours integer NOT NULL);
    COMMENT ON TABLE shop.employee IS 'Today''s staff. Their history is dwh.employee_history, which was kept by hand.';
    INSERT INTO shop.employee
      SELECT n, practice.full_name('GB', 7000 + n, 0), ${pick("sales, sales, packing, buying, support", "n", "job")},
        20 + 10 * floor(${roll("n", "hours")} * 3)
      FROM generate_series(1, 30) n;

    CREATE TABLE dwh.employee_history (
      employee_id integer NOT NULL, name text, job text, hours integer,
      valid_from timestamptz NOT NULL, valid_to timestamptz, is_current boolean NOT NULL);
    COMMENT ON TABLE dwh.employee_history IS 'Kept by hand, and it shows. Press c to check it.';
    ${add}, 'trainee', hours, ${monthsAgo(10)}, ${monthsAgo(6)}, false FROM shop.employee;
    ${add}, job, hours, ${monthsAgo(6)}, NULL, true FROM shop.employee;
    -- An overlap, a stale flag, a copy, two rows that disagree, and two equal neighbours.
    UPDATE dwh.employee_history SET valid_to = ${monthsAgo(4)} WHERE employee_id IN (3, 11) AND NOT is_current;
    UPDATE dwh.employee_history SET is_current = true WHERE employee_id = 7;
    ${add}, job, hours, valid_from, valid_to, is_current FROM dwh.employee_history WHERE employee_id = 14 AND is_current;
    ${add}, job, 15, valid_from, valid_to, is_current FROM dwh.employee_history WHERE employee_id = 19 AND NOT is_current;
    UPDATE dwh.employee_history SET job = 'trainee' WHERE employee_id = 23;
    UPDATE shop.employee SET job = 'trainee' WHERE employee_id = 23;
    ANALYZE shop.employee, dwh.employee_history`;
}
