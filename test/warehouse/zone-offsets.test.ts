import { expect, test } from "vitest";
import { formatTime } from "../../src/text/time.ts";
import { isoTime, literal } from "../../src/warehouse/sql.ts";
import { learnZone } from "../../src/warehouse/zone-offsets.ts";
import { neverAborted, realServer, useDatabase } from "../support/database.ts";

const db = useDatabase();

// Zones whose rules changed lately or oddly, one that is also an abbreviation, and two that only PostgreSQL reads.
const named = ["Europe/Berlin", "America/Asuncion", "Asia/Almaty", "Africa/Casablanca", "Australia/Lord_Howe", "CET"];

test.each([...(realServer ? named : []), "XYZ-3", "UTC+2"])("times in %s are shown as the server shows them", (zone) =>
  db.warehouse.use("read", neverAborted, (connection) =>
    connection.transaction(async () => {
      await learnZone(connection, zone);
      expect((await connection.query("SHOW TimeZone")).rows).toEqual([["Asia/Tokyo"]]);
      await connection.script(`SET LOCAL TimeZone = ${literal(zone)}`);
      const { rows } = await connection.query(
        `SELECT ${isoTime("t")}, regexp_replace(to_char(t, 'YYYY-MM-DD HH24:MI:SS'), ' 00:00:00$|:00$', '') FROM (
           SELECT generate_series(timestamptz '1880-01-01Z', '2090-01-01Z', '1001 hours')
           UNION ALL SELECT timestamptz '2026-03-29 01:00Z' - s * interval '1 s' FROM generate_series(0, 1) s
         ) times (t)`,
      );
      expect(rows.filter(([iso, text]) => formatTime(iso, zone) !== text)).toEqual([]);
      expect(formatTime("2200-01-01T00:00:00.000000Z", zone)).toBe("2200-01-01 00:00:00Z");
    }, "BEGIN; SET LOCAL TimeZone = 'Asia/Tokyo'"),
  ),
);
