-- Ledger format 2 after a load of a protected source, and a replay whose first file lacked a column and skipped a row. Never edit it: later releases must open it.
CREATE SCHEMA kept;
CREATE TABLE kept.hist (
    id integer,
    v text,
    w text,
    valid_from timestamp with time zone NOT NULL,
    valid_to timestamp with time zone,
    reason_start character(1),
    reason_end character(1),
    run_start bigint,
    run_end bigint
);
ALTER TABLE ONLY kept.hist REPLICA IDENTITY FULL;
COMMENT ON COLUMN kept.hist.valid_from IS 'When this version became valid';
COMMENT ON COLUMN kept.hist.valid_to IS 'When this version stopped being valid';
COMMENT ON COLUMN kept.hist.reason_start IS 'Why this version opened: I for an insert, U for an update';
COMMENT ON COLUMN kept.hist.reason_end IS 'Why this version ended: U for an update, D for a delete';
COMMENT ON COLUMN kept.hist.run_start IS 'The run that wrote this row';
COMMENT ON COLUMN kept.hist.run_end IS 'The run that closed this row';
CREATE TABLE kept.src (
    id integer,
    v text,
    w text
);
CREATE TABLE kept.yore_runs (
    format smallint NOT NULL,
    target_schema text NOT NULL,
    target_table text NOT NULL,
    run bigint NOT NULL,
    kind text NOT NULL,
    status text NOT NULL,
    run_id text,
    at timestamp with time zone NOT NULL,
    until timestamp with time zone,
    loads jsonb NOT NULL,
    backfill boolean NOT NULL,
    with_delete boolean NOT NULL,
    scope text,
    recorded_at timestamp with time zone NOT NULL,
    recorded_by text NOT NULL,
    inserted bigint NOT NULL,
    updated bigint NOT NULL,
    deleted bigint NOT NULL,
    inplace bigint NOT NULL,
    unchanged bigint NOT NULL,
    left_out bigint NOT NULL,
    rows_added bigint NOT NULL,
    rows_altered bigint NOT NULL,
    rows_removed bigint NOT NULL,
    source text NOT NULL,
    definition text NOT NULL,
    key_columns text[] NOT NULL,
    shape jsonb NOT NULL,
    starts_afresh boolean NOT NULL,
    adopted_until timestamp with time zone,
    leaves_rows boolean NOT NULL,
    undoes bigint[] NOT NULL,
    undo jsonb,
    token uuid NOT NULL
);
COMMENT ON TABLE kept.yore_runs IS 'The ledger of yore: every run and undo of the history tables that use it. Rows are only ever added.';
CREATE VIEW kept.yore_shapes WITH (security_barrier='true') AS
 SELECT r.format,
    r.target_schema,
    r.target_table,
    r.run,
    r.kind,
    r.status,
    r.undoes,
    r.starts_afresh,
    r.leaves_rows,
    r.key_columns,
    (r.shape - 'details'::text) AS shape,
    (((r.inserted + r.updated) + r.inplace) + r.unchanged) AS keys
   FROM kept.yore_runs r
  WHERE (EXISTS ( SELECT
           FROM (pg_class c
             JOIN pg_namespace n ON ((n.oid = c.relnamespace)))
          WHERE ((n.nspname = r.target_schema) AND (c.relname = r.target_table) AND has_any_column_privilege(c.oid, 'SELECT'::text))))
 OFFSET 0;
COMMENT ON VIEW kept.yore_shapes IS 'How yore reads each history table, for the roles that may read that table.';
CREATE TABLE kept.yore_undo_hist_e3010b45 (
    run bigint NOT NULL,
    step smallint NOT NULL,
    entries text[] NOT NULL
);
ALTER TABLE ONLY kept.yore_undo_hist_e3010b45 ALTER COLUMN entries SET STORAGE EXTERNAL;
ALTER TABLE ONLY kept.yore_undo_hist_e3010b45 REPLICA IDENTITY FULL;
COMMENT ON TABLE kept.yore_undo_hist_e3010b45 IS 'What yore needs to undo the latest runs of kept.hist.';
INSERT INTO kept.hist VALUES (1, 'a', 'x', '2024-01-01 00:00:00+00', '2024-02-01 00:00:00+00', 'I', 'U', 1, 2);
INSERT INTO kept.hist VALUES (2, 'a', 'x', '2024-01-01 00:00:00+00', '2024-02-01 00:00:00+00', 'I', 'U', 1, 2);
INSERT INTO kept.hist VALUES (1, 'a', 'bad', '2024-02-01 00:00:00+00', '2024-04-01 00:00:00+00', 'U', 'U', 2, 3);
INSERT INTO kept.hist VALUES (2, 'a', 'bad', '2024-02-01 00:00:00+00', '2024-04-01 00:00:00+00', 'U', 'U', 2, 3);
INSERT INTO kept.hist VALUES (1, 'a', 'x', '2024-04-01 00:00:00+00', NULL, 'U', NULL, 3, NULL);
INSERT INTO kept.hist VALUES (2, 'a', 'x', '2024-04-01 00:00:00+00', NULL, 'U', NULL, 3, NULL);
INSERT INTO kept.src VALUES (1, 'a', 'bad');
INSERT INTO kept.src VALUES (2, 'a', 'bad');
INSERT INTO kept.yore_runs VALUES (2, 'kept', 'hist', 1, 'load', 'applied', NULL, '2024-01-01 00:00:00+00', NULL, '[{"at": "2024-01-01T00:00:00.000000Z", "bound": "next", "lacks": [], "until": null, "deleted": 0, "inplace": 0, "updated": 0, "inserted": 2, "unchanged": 0}]', false, true, NULL, '2027-01-02 19:40:01.894536+00', 'postgres', 2, 0, 0, 0, 0, 0, 2, 0, 0, 'kept.src', 'target: kept.hist
source: kept.src
key_columns:
  - id
time_zone: UTC
', '{id}', '{"flags": {}, "layout": "standard", "columns": {"run_end": "run_end", "valid_to": "valid_to", "run_start": "run_start", "reason_end": "reason_end", "valid_from": "valid_from", "reason_start": "reason_start"}, "details": {}, "openEnd": null, "timeZone": "UTC", "periodEnd": "exclusive", "dataColumns": ["v", "w"], "keptColumns": [], "ignoredColumns": [], "inplaceColumns": [], "excludedColumns": []}', false, NULL, true, '{}', '{"steps": [], "stamped": [], "wasEmpty": true, "addedColumns": [], "fingerprinted": ["valid_from", "valid_to", "reason_start", "reason_end", "run_start", "run_end", "id", "v", "w"]}', '1f9aebb5-4d2e-405d-a54a-ae3a5a2e944d');
INSERT INTO kept.yore_runs VALUES (2, 'kept', 'hist', 2, 'load', 'applied', NULL, '2024-02-01 00:00:00+00', NULL, '[{"at": "2024-02-01T00:00:00.000000Z", "bound": "next", "lacks": [], "until": null, "deleted": 0, "inplace": 0, "updated": 2, "inserted": 0, "unchanged": 0}]', false, true, NULL, '2027-01-02 19:40:02.127673+00', 'postgres', 0, 2, 0, 0, 0, 0, 2, 2, 0, 'kept.src', 'target: kept.hist
source: kept.src
key_columns:
  - id
time_zone: UTC
', '{id}', '{"flags": {}, "layout": "standard", "columns": {"run_end": "run_end", "valid_to": "valid_to", "run_start": "run_start", "reason_end": "reason_end", "valid_from": "valid_from", "reason_start": "reason_start"}, "details": {"protectedSource": true}, "openEnd": null, "timeZone": "UTC", "periodEnd": "exclusive", "dataColumns": ["v", "w"], "keptColumns": [], "ignoredColumns": [], "inplaceColumns": [], "excludedColumns": []}', false, NULL, true, '{}', '{"steps": [{"op": "alter", "rows": 2, "columns": ["valid_to", "reason_end", "run_end"]}, {"op": "add", "rows": 2, "columns": []}], "stamped": [], "wasEmpty": false, "addedColumns": [], "fingerprinted": ["id", "v", "w", "valid_from", "valid_to", "reason_start", "reason_end", "run_start", "run_end"]}', '222fa81a-fa3a-497e-81a5-7148d3fa9d23');
INSERT INTO kept.yore_runs VALUES (2, 'kept', 'hist', 3, 'load', 'applied', NULL, '2024-03-01 00:00:00+00', NULL, '[{"at": "2024-03-01T00:00:00.000000Z", "file": "2024-03-01.csv", "bound": "next", "lacks": ["w"], "until": "2024-04-01T00:00:00.000000Z", "spared": 1, "deleted": 0, "inplace": 0, "updated": 0, "inserted": 0, "unchanged": 1}, {"at": "2024-04-01T00:00:00.000000Z", "file": "2024-04-01.csv", "bound": "next", "lacks": [], "until": null, "deleted": 0, "inplace": 0, "updated": 2, "inserted": 0, "unchanged": 0}]', false, true, NULL, '2027-01-02 19:40:02.355298+00', 'postgres', 0, 2, 0, 0, 1, 0, 2, 2, 0, '2 files', 'target: kept.hist
file:
  - /srv/drop/*.csv
key_columns:
  - id
at_filename: true
ragged_rows: skip
', '{id}', '{"flags": {}, "layout": "standard", "columns": {"run_end": "run_end", "valid_to": "valid_to", "run_start": "run_start", "reason_end": "reason_end", "valid_from": "valid_from", "reason_start": "reason_start"}, "details": {}, "openEnd": null, "timeZone": "UTC", "periodEnd": "exclusive", "dataColumns": ["v", "w"], "keptColumns": [], "ignoredColumns": [], "inplaceColumns": [], "excludedColumns": []}', false, NULL, true, '{}', '{"steps": [{"op": "remove", "rows": 0, "columns": ["id", "v", "w", "valid_from", "valid_to", "reason_start", "reason_end", "run_start", "run_end"]}, {"op": "alter", "rows": 2, "columns": ["valid_from", "valid_to", "reason_start", "reason_end", "run_end"]}, {"op": "alter", "rows": 0, "columns": ["valid_from", "valid_to", "reason_start", "reason_end", "run_end"]}, {"op": "alter", "rows": 0, "columns": ["v", "w", "run_start"]}, {"op": "add", "rows": 2, "columns": []}], "stamped": [], "wasEmpty": false, "addedColumns": [], "fingerprinted": ["id", "v", "w", "valid_from", "valid_to", "reason_start", "reason_end", "run_start", "run_end"]}', 'c67fe979-59f2-4ea6-994e-128e4b398a8f');
INSERT INTO kept.yore_undo_hist_e3010b45 VALUES (1, 0, '{{-4508370550347718926}}');
INSERT INTO kept.yore_undo_hist_e3010b45 VALUES (2, 1, '{{1,2},{"2024-01-01 00:00:00+00","2024-01-01 00:00:00+00"},{NULL,NULL},{NULL,NULL},{NULL,NULL}}');
INSERT INTO kept.yore_undo_hist_e3010b45 VALUES (2, 2, '{{1,2},{"2024-02-01 00:00:00+00","2024-02-01 00:00:00+00"}}');
INSERT INTO kept.yore_undo_hist_e3010b45 VALUES (2, 0, '{{1,2},{-6014310034626363536,-6009666513519678512}}');
INSERT INTO kept.yore_undo_hist_e3010b45 VALUES (3, 2, '{{1,2},{"2024-02-01 00:00:00+00","2024-02-01 00:00:00+00"},{"2024-02-01 00:00:00+00","2024-02-01 00:00:00+00"},{NULL,NULL},{U,U},{NULL,NULL},{NULL,NULL}}');
INSERT INTO kept.yore_undo_hist_e3010b45 VALUES (3, 5, '{{1,2},{"2024-04-01 00:00:00+00","2024-04-01 00:00:00+00"}}');
INSERT INTO kept.yore_undo_hist_e3010b45 VALUES (3, 0, '{{1,2},{8407789059783865431,8176183013150820871}}');
ALTER TABLE ONLY kept.yore_runs
    ADD CONSTRAINT yore_runs_pkey PRIMARY KEY (target_schema, target_table, run);
CREATE UNIQUE INDEX ix_hist_4_open_key ON kept.hist USING btree (id, valid_to) NULLS NOT DISTINCT;
CREATE INDEX yore_undo_hist_e3010b45_run_step_idx ON kept.yore_undo_hist_e3010b45 USING btree (run, step);
ALTER TABLE kept.src ENABLE ROW LEVEL SECURITY;
