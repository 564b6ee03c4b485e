-- A log's target, ledger, undo data and memory as ledger format 2 stores them. Never edit it: later releases must open it.
CREATE SCHEMA kept;
CREATE TABLE kept.hist (
    id integer,
    name text,
    price numeric(6,2),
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
    price numeric(6,2),
    changed timestamp with time zone,
    seq integer,
    op text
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
INSERT INTO kept.hist VALUES (1, 'Köln', 1.50, '2024-01-01 00:00:00+00', '2024-05-01 00:00:00+00', 'I', 'U', 1, 2);
INSERT INTO kept.hist VALUES (2, '', NULL, '2024-01-01 00:00:00+00', '2024-01-31 23:00:00+00', 'I', 'U', 1, 3);
INSERT INTO kept.hist VALUES (2, '', 3.00, '2024-01-31 23:00:00+00', '2024-02-29 23:00:00+00', 'U', 'U', 3, 3);
INSERT INTO kept.hist VALUES (2, '', NULL, '2024-02-29 23:00:00+00', '2024-04-01 00:00:00+00', 'U', 'D', 3, 3);
INSERT INTO kept.hist VALUES (1, 'Bonn', 2.00, '2024-05-01 00:00:00+00', NULL, 'U', NULL, 2, NULL);
INSERT INTO kept.yore_runs VALUES (2, 'kept', 'hist', 1, 'load', 'applied', NULL, '2027-01-02 12:33:28.608942+00', NULL, '[]', false, false, NULL, '2027-01-02 12:33:28.63367+00', 'postgres', 2, 0, 1, 0, 1, 0, 2, 0, 0, 'kept.src', 'target: kept.hist
source: kept.src
key_columns:
  - id
event_time: changed
event_order:
  - seq
deleted_when: op = ''D''
exclude_columns:
  - op
  - changed
  - seq
time_zone: Europe/Berlin
', '{id}', '{"flags": {}, "layout": "standard", "columns": {"run_end": "run_end", "valid_to": "valid_to", "run_start": "run_start", "reason_end": "reason_end", "valid_from": "valid_from", "reason_start": "reason_start"}, "details": {"note": "first batch", "dated": {"to": "2024-04-01T00:00:00.000000Z", "from": "2024-01-01T00:00:00.000000Z"}}, "openEnd": null, "timeZone": "Europe/Berlin", "periodEnd": "exclusive", "dataColumns": ["name", "price"], "keptColumns": [], "ignoredColumns": [], "inplaceColumns": [], "excludedColumns": ["op", "changed", "seq"]}', false, NULL, true, '{}', '{"steps": [], "stamped": [], "wasEmpty": true, "addedColumns": [], "fingerprinted": ["valid_from", "valid_to", "reason_start", "reason_end", "run_start", "run_end", "id", "name", "price"]}', 'e19e4426-cc0b-4f83-8ac4-8bad41af28b8');
INSERT INTO kept.yore_runs VALUES (2, 'kept', 'hist', 2, 'load', 'applied', NULL, '2027-01-02 12:33:28.809254+00', NULL, '[]', false, false, NULL, '2027-01-02 12:33:28.844099+00', 'postgres', 0, 1, 0, 0, 0, 0, 1, 1, 0, 'kept.src', 'target: kept.hist
source: kept.src
key_columns:
  - id
event_time: changed
event_order:
  - seq
deleted_when: op = ''D''
exclude_columns:
  - op
  - changed
  - seq
time_zone: Europe/Berlin
', '{id}', '{"flags": {}, "layout": "standard", "columns": {"run_end": "run_end", "valid_to": "valid_to", "run_start": "run_start", "reason_end": "reason_end", "valid_from": "valid_from", "reason_start": "reason_start"}, "details": {"dated": {"to": "2024-05-01T00:00:00.000000Z", "from": "2024-05-01T00:00:00.000000Z"}}, "openEnd": null, "timeZone": "Europe/Berlin", "periodEnd": "exclusive", "dataColumns": ["name", "price"], "keptColumns": [], "ignoredColumns": [], "inplaceColumns": [], "excludedColumns": ["op", "changed", "seq"]}', false, NULL, true, '{}', '{"steps": [{"op": "remove", "rows": 0, "columns": ["id", "name", "price", "valid_from", "valid_to", "reason_start", "reason_end", "run_start", "run_end"]}, {"op": "alter", "rows": 1, "columns": ["valid_from", "valid_to", "reason_start", "reason_end", "run_end"]}, {"op": "alter", "rows": 0, "columns": ["valid_from", "valid_to", "reason_start", "reason_end", "run_end"]}, {"op": "alter", "rows": 0, "columns": ["name", "price", "run_start"]}, {"op": "add", "rows": 1, "columns": []}], "stamped": [], "wasEmpty": false, "addedColumns": [], "fingerprinted": ["id", "name", "price", "valid_from", "valid_to", "reason_start", "reason_end", "run_start", "run_end"]}', 'c2c0503d-c29f-461c-97ad-d0d8c842fea5');
INSERT INTO kept.yore_runs VALUES (2, 'kept', 'hist', 3, 'correct', 'applied', NULL, '2024-01-31 23:00:00+00', '2024-02-29 23:00:00+00', '[]', false, false, NULL, '2027-01-02 12:33:29.035735+00', 'postgres', 0, 1, 0, 0, 0, 0, 2, 1, 0, 'correction of price', '', '{id}', '{"flags": {}, "layout": "standard", "columns": {"run_end": "run_end", "valid_to": "valid_to", "run_start": "run_start", "reason_end": "reason_end", "valid_from": "valid_from", "reason_start": "reason_start"}, "details": {"note": "typo"}, "openEnd": null, "timeZone": "Europe/Berlin", "periodEnd": "exclusive", "dataColumns": ["name", "price"], "keptColumns": [], "ignoredColumns": [], "inplaceColumns": [], "excludedColumns": ["op", "changed", "seq"]}', false, NULL, true, '{}', '{"steps": [{"op": "remove", "rows": 0, "columns": ["id", "name", "price", "valid_from", "valid_to", "reason_start", "reason_end", "run_start", "run_end"]}, {"op": "alter", "rows": 1, "columns": ["valid_from", "valid_to", "reason_start", "reason_end", "run_end"]}, {"op": "alter", "rows": 0, "columns": ["valid_from", "valid_to", "reason_start", "reason_end", "run_end"]}, {"op": "alter", "rows": 0, "columns": ["name", "price", "run_start"]}, {"op": "add", "rows": 2, "columns": []}], "stamped": [], "wasEmpty": false, "addedColumns": [], "fingerprinted": ["id", "name", "price", "valid_from", "valid_to", "reason_start", "reason_end", "run_start", "run_end"]}', 'a5f25c16-7b8a-4ed6-82d1-938faaf26ec9');
INSERT INTO kept.yore_runs VALUES (2, 'kept', 'hist', 4, 'load', 'applied', NULL, '2027-01-02 12:33:29.211108+00', NULL, '[]', false, false, NULL, '2027-01-02 12:33:29.248093+00', 'postgres', 0, 1, 0, 0, 0, 0, 1, 1, 0, 'kept.src', 'target: kept.hist
source: kept.src
key_columns:
  - id
event_time: changed
event_order:
  - seq
deleted_when: op = ''D''
exclude_columns:
  - op
  - changed
  - seq
time_zone: Europe/Berlin
', '{id}', '{"flags": {}, "layout": "standard", "columns": {"run_end": "run_end", "valid_to": "valid_to", "run_start": "run_start", "reason_end": "reason_end", "valid_from": "valid_from", "reason_start": "reason_start"}, "details": {"dated": {"to": "2024-06-01T00:00:00.000000Z", "from": "2024-06-01T00:00:00.000000Z"}}, "openEnd": null, "timeZone": "Europe/Berlin", "periodEnd": "exclusive", "dataColumns": ["name", "price"], "keptColumns": [], "ignoredColumns": [], "inplaceColumns": [], "excludedColumns": ["op", "changed", "seq"]}', false, NULL, true, '{}', '{"steps": [{"op": "remove", "rows": 0, "columns": ["id", "name", "price", "valid_from", "valid_to", "reason_start", "reason_end", "run_start", "run_end"]}, {"op": "alter", "rows": 1, "columns": ["valid_from", "valid_to", "reason_start", "reason_end", "run_end"]}, {"op": "alter", "rows": 0, "columns": ["valid_from", "valid_to", "reason_start", "reason_end", "run_end"]}, {"op": "alter", "rows": 0, "columns": ["name", "price", "run_start"]}, {"op": "add", "rows": 1, "columns": []}], "stamped": [], "wasEmpty": false, "addedColumns": [], "fingerprinted": ["id", "name", "price", "valid_from", "valid_to", "reason_start", "reason_end", "run_start", "run_end"]}', '31b1a29d-8646-4387-b398-6b02c8a142f5');
INSERT INTO kept.yore_runs VALUES (2, 'kept', 'hist', 5, 'undo', 'applied', NULL, '2027-01-02 12:33:29.211108+00', NULL, '[]', false, false, NULL, '2027-01-02 12:33:29.41914+00', 'postgres', 0, 1, 0, 0, 0, 0, 0, 1, 1, 'run 4', '', '{id}', '{"flags": {}, "layout": "standard", "columns": {"run_end": "run_end", "valid_to": "valid_to", "run_start": "run_start", "reason_end": "reason_end", "valid_from": "valid_from", "reason_start": "reason_start"}, "details": {}, "openEnd": null, "timeZone": "Europe/Berlin", "periodEnd": "exclusive", "dataColumns": ["name", "price"], "keptColumns": [], "ignoredColumns": [], "inplaceColumns": [], "excludedColumns": ["op", "changed", "seq"]}', false, NULL, true, '{4}', NULL, '3fbf3319-3be3-4f7c-8ca8-1b002c9c55c1');
INSERT INTO kept.yore_seen_hist_e3010b45 VALUES (1, 1, '2024-01-01 00:00:00+00', 'event', NULL, '2024-01-01 00:00:00+00', '{1}');
INSERT INTO kept.yore_seen_hist_e3010b45 VALUES (1, 1, '2024-03-01 00:00:00+00', 'event', NULL, '2024-03-01 00:00:00+00', '{2}');
INSERT INTO kept.yore_seen_hist_e3010b45 VALUES (1, 2, '2024-01-01 00:00:00+00', 'event', NULL, '2024-01-01 00:00:00+00', '{3}');
INSERT INTO kept.yore_seen_hist_e3010b45 VALUES (1, 2, '2024-04-01 00:00:00+00', 'event', NULL, '2024-04-01 00:00:00+00', '{4}');
INSERT INTO kept.yore_seen_hist_e3010b45 VALUES (2, 1, '2024-05-01 00:00:00+00', 'event', NULL, '2024-05-01 00:00:00+00', '{5}');
INSERT INTO kept.yore_undo_hist_e3010b45 VALUES (1, 0, '{{-3027084547847018968}}');
INSERT INTO kept.yore_undo_hist_e3010b45 VALUES (2, 2, '{{1},{"2024-01-01 01:00:00+01"},{"2024-01-01 01:00:00+01"},{NULL},{I},{NULL},{NULL}}');
INSERT INTO kept.yore_undo_hist_e3010b45 VALUES (2, 5, '{{1},{"2024-05-01 02:00:00+02"}}');
INSERT INTO kept.yore_undo_hist_e3010b45 VALUES (2, 0, '{{1},{-3622042390142803457}}');
INSERT INTO kept.yore_undo_hist_e3010b45 VALUES (3, 2, '{{2},{"2024-01-01 01:00:00+01"},{"2024-01-01 01:00:00+01"},{"2024-04-01 02:00:00+02"},{I},{D},{1}}');
INSERT INTO kept.yore_undo_hist_e3010b45 VALUES (3, 5, '{{2,2},{"2024-02-01 00:00:00+01","2024-03-01 00:00:00+01"}}');
INSERT INTO kept.yore_undo_hist_e3010b45 VALUES (3, 0, '{{2},{-8428437756430452864}}');
ALTER TABLE ONLY kept.yore_runs
    ADD CONSTRAINT yore_runs_pkey PRIMARY KEY (target_schema, target_table, run);
CREATE UNIQUE INDEX ix_hist_4_open_key ON kept.hist USING btree (id, valid_to) NULLS NOT DISTINCT;
CREATE INDEX yore_seen_hist_e3010b45_k1_idx ON kept.yore_seen_hist_e3010b45 USING btree (k1);
CREATE INDEX yore_undo_hist_e3010b45_run_step_idx ON kept.yore_undo_hist_e3010b45 USING btree (run, step);
GRANT SELECT ON TABLE kept.yore_shapes TO PUBLIC;
