-- Ledger format 2 after a correction of a log, an erase and a move of the table. Never edit it: later releases must open it.
CREATE SCHEMA kept;
CREATE TABLE kept.hist (
    id integer,
    name text,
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
    name text,
    changed timestamp with time zone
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
CREATE TABLE kept.yore_seen_hist_e3010b45 (
    run bigint NOT NULL,
    k1 integer,
    at timestamp with time zone NOT NULL,
    kind text NOT NULL,
    since timestamp with time zone,
    exact timestamp with time zone,
    rank text[]
);
ALTER TABLE ONLY kept.yore_seen_hist_e3010b45 REPLICA IDENTITY FULL;
COMMENT ON TABLE kept.yore_seen_hist_e3010b45 IS 'What yore knows of the keys of kept.hist beyond their rows.';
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
INSERT INTO kept.hist VALUES (1, 'Bonn', '2024-01-01 00:00:00+00', '2024-02-01 00:00:00+00', 'I', 'U', 1, 2);
INSERT INTO kept.hist VALUES (3, 'Lyon', '2024-01-01 00:00:00+00', '2024-02-01 00:00:00+00', 'I', 'U', 1, 2);
INSERT INTO kept.hist VALUES (3, 'Nice', '2024-02-01 00:00:00+00', NULL, 'U', NULL, 2, NULL);
INSERT INTO kept.hist VALUES (1, 'Ulm', '2024-02-01 00:00:00+00', NULL, 'U', NULL, 3, NULL);
INSERT INTO kept.src VALUES (1, 'Bonn', '2024-01-01 00:00:00+00');
INSERT INTO kept.src VALUES (3, 'Lyon', '2024-01-01 00:00:00+00');
INSERT INTO kept.src VALUES (1, 'Kiel', '2024-02-01 00:00:00+00');
INSERT INTO kept.src VALUES (3, 'Nice', '2024-02-01 00:00:00+00');
INSERT INTO kept.yore_runs VALUES (2, 'kept', 'hist', 1, 'load', 'applied', NULL, '2027-01-02 15:31:05.205116+00', NULL, '[]', false, false, NULL, '2027-01-02 15:31:05.233822+00', 'postgres', 3, 0, 0, 0, 0, 0, 3, 0, 0, 'kept.src', 'target: kept.old
source: kept.src
key_columns:
  - id
event_time: changed
', '{id}', '{"flags": {}, "layout": "standard", "columns": {"run_end": "run_end", "valid_to": "valid_to", "run_start": "run_start", "reason_end": "reason_end", "valid_from": "valid_from", "reason_start": "reason_start"}, "details": {"dated": {"to": "2024-01-01T00:00:00.000000Z", "from": "2024-01-01T00:00:00.000000Z"}}, "openEnd": null, "timeZone": "UTC", "periodEnd": "exclusive", "dataColumns": ["name"], "keptColumns": [], "ignoredColumns": [], "inplaceColumns": [], "excludedColumns": []}', false, NULL, true, '{}', '{"steps": [], "stamped": [], "wasEmpty": true, "addedColumns": [], "fingerprinted": ["valid_from", "valid_to", "reason_start", "reason_end", "run_start", "run_end", "id", "name"]}', 'd701bb0f-e97e-4c2a-b2ec-48ba5f229789');
INSERT INTO kept.yore_runs VALUES (2, 'kept', 'hist', 4, 'erase', 'applied', NULL, '2027-01-02 15:31:05.91839+00', NULL, '[]', false, false, NULL, '2027-01-02 15:31:05.941084+00', 'postgres', 0, 0, 2, 0, 0, 0, 0, 0, 2, 'a key', '', '{id}', '{"flags": {}, "layout": "standard", "columns": {"run_end": "run_end", "valid_to": "valid_to", "run_start": "run_start", "reason_end": "reason_end", "valid_from": "valid_from", "reason_start": "reason_start"}, "details": {"barrier": true}, "openEnd": null, "timeZone": "UTC", "periodEnd": "exclusive", "dataColumns": ["name"], "keptColumns": [], "ignoredColumns": [], "inplaceColumns": [], "excludedColumns": []}', false, NULL, true, '{}', NULL, 'b10c0132-5eef-42bc-b63c-a9d8c96738c9');
INSERT INTO kept.yore_runs VALUES (2, 'kept', 'hist', 2, 'load', 'applied', NULL, '2027-01-02 15:31:05.420615+00', NULL, '[]', false, false, NULL, '2027-01-02 15:31:05.459808+00', 'postgres', 0, 3, 0, 0, 3, 0, 3, 3, 0, 'kept.src', 'target: kept.old
source: kept.src
key_columns:
  - id
event_time: changed
', '{id}', '{"flags": {}, "layout": "standard", "columns": {"run_end": "run_end", "valid_to": "valid_to", "run_start": "run_start", "reason_end": "reason_end", "valid_from": "valid_from", "reason_start": "reason_start"}, "details": {"dated": {"to": "2024-02-01T00:00:00.000000Z", "from": "2024-01-01T00:00:00.000000Z"}}, "openEnd": null, "timeZone": "UTC", "periodEnd": "exclusive", "dataColumns": ["name"], "keptColumns": [], "ignoredColumns": [], "inplaceColumns": [], "excludedColumns": []}', false, NULL, true, '{}', '{"steps": [{"op": "remove", "rows": 0, "columns": ["id", "name", "valid_from", "valid_to", "reason_start", "reason_end", "run_start", "run_end"]}, {"op": "alter", "rows": 3, "columns": ["valid_from", "valid_to", "reason_start", "reason_end", "run_end"]}, {"op": "alter", "rows": 0, "columns": ["valid_from", "valid_to", "reason_start", "reason_end", "run_end"]}, {"op": "alter", "rows": 0, "columns": ["name", "run_start"]}, {"op": "add", "rows": 3, "columns": []}], "stamped": [], "wasEmpty": false, "addedColumns": [], "fingerprinted": ["id", "name", "valid_from", "valid_to", "reason_start", "reason_end", "run_start", "run_end"]}', 'f22a0d08-a7aa-4eca-9d2a-c0c766ac7e22');
INSERT INTO kept.yore_runs VALUES (2, 'kept', 'hist', 3, 'correct', 'applied', NULL, '2024-02-01 00:00:00+00', NULL, '[]', false, false, NULL, '2027-01-02 15:31:05.690658+00', 'postgres', 0, 1, 0, 0, 0, 0, 1, 0, 1, 'correction of name', '', '{id}', '{"flags": {}, "layout": "standard", "columns": {"run_end": "run_end", "valid_to": "valid_to", "run_start": "run_start", "reason_end": "reason_end", "valid_from": "valid_from", "reason_start": "reason_start"}, "details": {}, "openEnd": null, "timeZone": "UTC", "periodEnd": "exclusive", "dataColumns": ["name"], "keptColumns": [], "ignoredColumns": [], "inplaceColumns": [], "excludedColumns": []}', false, NULL, true, '{}', '{"steps": [{"op": "remove", "rows": 1, "columns": ["id", "name", "valid_from", "valid_to", "reason_start", "reason_end", "run_start", "run_end"]}, {"op": "alter", "rows": 0, "columns": ["valid_from", "valid_to", "reason_start", "reason_end", "run_end"]}, {"op": "alter", "rows": 0, "columns": ["valid_from", "valid_to", "reason_start", "reason_end", "run_end"]}, {"op": "alter", "rows": 0, "columns": ["name", "run_start"]}, {"op": "add", "rows": 1, "columns": []}], "stamped": [], "wasEmpty": false, "addedColumns": [], "fingerprinted": ["id", "name", "valid_from", "valid_to", "reason_start", "reason_end", "run_start", "run_end"]}', '784fe655-bebd-4a86-9f35-92ca2b207355');
INSERT INTO kept.yore_runs VALUES (2, 'kept', 'hist', 5, 'rename', 'applied', NULL, '2027-01-02 15:31:06.116583+00', NULL, '[]', false, false, NULL, '2027-01-02 15:31:06.129486+00', 'postgres', 0, 0, 0, 0, 0, 0, 0, 0, 0, 'the table to kept.hist', '', '{id}', '{"flags": {}, "layout": "standard", "columns": {"run_end": "run_end", "valid_to": "valid_to", "run_start": "run_start", "reason_end": "reason_end", "valid_from": "valid_from", "reason_start": "reason_start"}, "details": {"moved": {"to": "kept.hist", "from": "kept.old"}}, "openEnd": null, "timeZone": "UTC", "periodEnd": "exclusive", "dataColumns": ["name"], "keptColumns": [], "ignoredColumns": [], "inplaceColumns": [], "excludedColumns": []}', false, NULL, true, '{}', NULL, '36a17548-b749-4695-888d-0ac812bcaaf4');
INSERT INTO kept.yore_seen_hist_e3010b45 VALUES (3, 1, '2024-02-01 00:00:00+00', 'corrected', NULL, NULL, '{4d966b30dcff44d38c9a3d1b673f5cbb}');
INSERT INTO kept.yore_undo_hist_e3010b45 VALUES (3, 1, '{{1},{"2024-02-01 00:00:00+00"},{1},{Kiel},{"2024-02-01 00:00:00+00"},{NULL},{U},{NULL},{2},{NULL}}');
INSERT INTO kept.yore_undo_hist_e3010b45 VALUES (3, 5, '{{1},{"2024-02-01 00:00:00+00"}}');
INSERT INTO kept.yore_undo_hist_e3010b45 VALUES (3, 0, '{{1},{-5227632708837900054}}');
INSERT INTO kept.yore_undo_hist_e3010b45 VALUES (2, 2, '{{1,3},{"2024-01-01 00:00:00+00","2024-01-01 00:00:00+00"},{"2024-01-01 00:00:00+00","2024-01-01 00:00:00+00"},{NULL,NULL},{I,I},{NULL,NULL},{NULL,NULL}}');
INSERT INTO kept.yore_undo_hist_e3010b45 VALUES (2, 5, '{{1,3},{"2024-02-01 00:00:00+00","2024-02-01 00:00:00+00"}}');
INSERT INTO kept.yore_undo_hist_e3010b45 VALUES (2, 0, '{{1,3},{6968778062837295814,932752669086523928}}');
INSERT INTO kept.yore_undo_hist_e3010b45 VALUES (2, -3, '{{1}}');
INSERT INTO kept.yore_undo_hist_e3010b45 VALUES (2, -6, '{{1}}');
INSERT INTO kept.yore_undo_hist_e3010b45 VALUES (2, -1, '{{1}}');
ALTER TABLE ONLY kept.yore_runs
    ADD CONSTRAINT yore_runs_pkey PRIMARY KEY (target_schema, target_table, run);
CREATE UNIQUE INDEX ix_old_4_open_key ON kept.hist USING btree (id, valid_to) NULLS NOT DISTINCT;
CREATE INDEX yore_seen_old_abd26563_k1_idx ON kept.yore_seen_hist_e3010b45 USING btree (k1);
CREATE INDEX yore_undo_old_abd26563_run_step_idx ON kept.yore_undo_hist_e3010b45 USING btree (run, step);
