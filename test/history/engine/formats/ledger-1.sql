-- A target, its ledger and its undo data as ledger format 1 stores them. Never edit it: later releases must open it.
CREATE SCHEMA kept;
CREATE TABLE kept.hist (
    id integer,
    name text,
    price numeric(6,2),
    seen timestamp with time zone,
    since date,
    tags text[],
    active boolean,
    valid_from_dt timestamp(0) without time zone NOT NULL,
    invalid_from_dt timestamp(0) without time zone,
    is_current_and_active character(1),
    is_latest_period character(1),
    is_deleted character(1),
    ins_by bigint,
    upd_by bigint,
    last_changed_dt timestamp(0) without time zone,
    note text
);
COMMENT ON COLUMN kept.hist.valid_from_dt IS 'When this version became valid';
COMMENT ON COLUMN kept.hist.invalid_from_dt IS 'When this version stopped being valid (exclusive)';
COMMENT ON COLUMN kept.hist.is_current_and_active IS 'Whether this version is open and not deleted';
COMMENT ON COLUMN kept.hist.is_latest_period IS 'Whether this is the key''s newest row, deleted or not';
COMMENT ON COLUMN kept.hist.is_deleted IS 'Whether this row is a tombstone for a deleted key';
COMMENT ON COLUMN kept.hist.ins_by IS 'The run that wrote this row';
COMMENT ON COLUMN kept.hist.upd_by IS 'The run that last inserted or changed this row';
COMMENT ON COLUMN kept.hist.last_changed_dt IS 'The clock time of the run that last inserted or changed this row';
CREATE TABLE kept.src (
    id integer NOT NULL,
    name text,
    price numeric(6,2),
    seen timestamp with time zone,
    since date,
    tags text[],
    active boolean,
    note text DEFAULT 'n'::text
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
CREATE TABLE kept.yore_undo_hist_e3010b45 (
    run bigint NOT NULL,
    step smallint NOT NULL,
    entries text[] NOT NULL
);
COMMENT ON TABLE kept.yore_undo_hist_e3010b45 IS 'What yore needs to undo the latest runs of kept.hist.';
INSERT INTO kept.hist VALUES (1, 'Köln', 1.50, '2024-01-01 10:00:00+00', '2020-02-29', '{a,NULL}', true, '2024-01-01 00:00:00', '2024-02-01 00:00:00', 'N', 'N', 'N', 1, 3, '2027-01-02 04:54:34', NULL);
INSERT INTO kept.hist VALUES (2, '', NULL, NULL, NULL, NULL, false, '2024-01-01 00:00:00', '2024-02-01 00:00:00', 'N', 'N', 'N', 1, 3, '2027-01-02 04:54:34', NULL);
INSERT INTO kept.hist VALUES (1, 'Köln', 2.00, '2024-01-01 10:00:00+00', '2020-02-29', '{a,NULL}', true, '2024-02-01 00:00:00', '2024-03-01 00:00:00', 'N', 'N', 'N', 3, 3, '2027-01-02 04:54:34', 'n');
INSERT INTO kept.hist VALUES (2, '', NULL, NULL, NULL, NULL, false, '2024-02-01 00:00:00', '9999-12-31 00:00:00', 'N', 'Y', 'Y', 3, 3, '2027-01-02 04:54:34', NULL);
INSERT INTO kept.hist VALUES (1, 'Köln', 2.00, '2024-01-01 10:00:00+00', '2020-02-29', '{a,NULL}', true, '2024-03-01 00:00:00', '9999-12-31 00:00:00', 'Y', 'Y', 'N', 2, 2, '2027-01-02 04:54:34', NULL);
INSERT INTO kept.src VALUES (1, 'Köln', 2.00, '2024-01-01 10:00:00+00', '2020-02-29', '{a,NULL}', true, 'n');
INSERT INTO kept.yore_runs VALUES (1, 'kept', 'hist', 1, 'load', 'applied', NULL, '2023-12-31 23:00:00+00', NULL, '[{"at": "2023-12-31T23:00:00.000000Z", "bound": "load", "until": null, "deleted": 0, "inplace": 0, "updated": 0, "inserted": 2, "unchanged": 0}]', false, true, NULL, '2027-01-02 03:54:33.999902+00', 'postgres', 2, 0, 0, 0, 0, 0, 2, 0, 0, 'kept.src', 'target: kept.hist
source: kept.src
layout: datasqill
time_zone: Europe/Berlin
', '{id}', '{"flags": {"is_latest": ["Y", "N"], "is_current": ["Y", "N"], "is_deleted": ["Y", "N"]}, "layout": "datasqill", "columns": {"valid_to": "invalid_from_dt", "is_latest": "is_latest_period", "run_start": "ins_by", "changed_at": "last_changed_dt", "changed_by": "upd_by", "is_current": "is_current_and_active", "is_deleted": "is_deleted", "valid_from": "valid_from_dt"}, "openEnd": "9999-12-31 00:00:00", "timeZone": "Europe/Berlin", "dataColumns": ["name", "price", "seen", "since", "tags", "active"], "inplaceColumns": []}', false, NULL, true, '{}', '{"steps": [], "wasEmpty": true, "addedColumns": [], "fingerprinted": ["valid_from_dt", "invalid_from_dt", "is_current_and_active", "is_latest_period", "is_deleted", "ins_by", "upd_by", "last_changed_dt", "id", "name", "price", "seen", "since", "tags", "active"]}', '38aa0473-bf1d-4048-9a58-3ca5145997f1');
INSERT INTO kept.yore_runs VALUES (1, 'kept', 'hist', 2, 'load', 'applied', NULL, '2024-02-29 23:00:00+00', NULL, '[{"at": "2024-02-29T23:00:00.000000Z", "bound": "load", "until": null, "deleted": 1, "inplace": 0, "updated": 1, "inserted": 0, "unchanged": 0}]', false, true, NULL, '2027-01-02 03:54:34.201527+00', 'postgres', 0, 1, 1, 0, 0, 0, 2, 2, 0, 'kept.src', 'target: kept.hist
source: kept.src
layout: datasqill
time_zone: Europe/Berlin
', '{id}', '{"flags": {"is_latest": ["Y", "N"], "is_current": ["Y", "N"], "is_deleted": ["Y", "N"]}, "layout": "datasqill", "columns": {"valid_to": "invalid_from_dt", "is_latest": "is_latest_period", "run_start": "ins_by", "changed_at": "last_changed_dt", "changed_by": "upd_by", "is_current": "is_current_and_active", "is_deleted": "is_deleted", "valid_from": "valid_from_dt"}, "openEnd": "9999-12-31 00:00:00", "timeZone": "Europe/Berlin", "dataColumns": ["name", "price", "seen", "since", "tags", "active"], "inplaceColumns": []}', false, NULL, true, '{}', '{"steps": [{"op": "alter", "rows": 0, "columns": ["invalid_from_dt", "is_current_and_active", "is_latest_period", "upd_by", "last_changed_dt"]}, {"op": "alter", "rows": 2, "columns": ["invalid_from_dt", "is_current_and_active", "is_latest_period", "upd_by", "last_changed_dt"]}, {"op": "add", "rows": 1, "columns": []}, {"op": "add", "rows": 1, "columns": []}], "wasEmpty": false, "addedColumns": [], "fingerprinted": ["id", "name", "price", "seen", "since", "tags", "active", "valid_from_dt", "invalid_from_dt", "is_current_and_active", "is_latest_period", "is_deleted", "ins_by", "upd_by", "last_changed_dt"]}', 'f7f5f87f-d55c-463d-9f4e-62c8a66b898f');
INSERT INTO kept.yore_runs VALUES (1, 'kept', 'hist', 3, 'load', 'applied', NULL, '2024-01-31 23:00:00+00', '2024-02-29 23:00:00+00', '[{"at": "2024-01-31T23:00:00.000000Z", "bound": "load", "until": "2024-02-29T23:00:00.000000Z", "deleted": 1, "inplace": 0, "updated": 1, "inserted": 0, "unchanged": 0}]', true, true, NULL, '2027-01-02 03:54:34.447187+00', 'postgres', 0, 1, 1, 0, 0, 0, 2, 2, 1, 'kept.src', 'target: kept.hist
source: kept.src
on_new_column: add
', '{id}', '{"flags": {"is_latest": ["Y", "N"], "is_current": ["Y", "N"], "is_deleted": ["Y", "N"]}, "layout": "datasqill", "columns": {"valid_to": "invalid_from_dt", "is_latest": "is_latest_period", "run_start": "ins_by", "changed_at": "last_changed_dt", "changed_by": "upd_by", "is_current": "is_current_and_active", "is_deleted": "is_deleted", "valid_from": "valid_from_dt"}, "openEnd": "9999-12-31 00:00:00", "timeZone": "Europe/Berlin", "dataColumns": ["name", "price", "seen", "since", "tags", "active", "note"], "inplaceColumns": []}', false, NULL, true, '{}', '{"steps": [{"op": "remove", "rows": 1, "columns": ["id", "name", "price", "seen", "since", "tags", "active", "valid_from_dt", "invalid_from_dt", "is_current_and_active", "is_latest_period", "is_deleted", "ins_by", "upd_by", "last_changed_dt", "note"]}, {"op": "alter", "rows": 2, "columns": ["valid_from_dt", "invalid_from_dt", "is_current_and_active", "is_latest_period", "upd_by", "last_changed_dt"]}, {"op": "alter", "rows": 0, "columns": ["valid_from_dt", "invalid_from_dt", "is_current_and_active", "is_latest_period", "upd_by", "last_changed_dt"]}, {"op": "alter", "rows": 0, "columns": ["name", "price", "seen", "since", "tags", "active", "note", "ins_by", "upd_by", "last_changed_dt"]}, {"op": "add", "rows": 2, "columns": []}], "wasEmpty": false, "addedColumns": ["note"], "fingerprinted": ["id", "name", "price", "seen", "since", "tags", "active", "valid_from_dt", "invalid_from_dt", "is_current_and_active", "is_latest_period", "is_deleted", "ins_by", "upd_by", "last_changed_dt", "note"]}', 'c91d7cbe-0ad4-4ed2-af66-f4881ce28842');
INSERT INTO kept.yore_runs VALUES (1, 'kept', 'hist', 4, 'load', 'applied', NULL, '2024-03-31 22:00:00+00', NULL, '[{"at": "2024-03-31T22:00:00.000000Z", "bound": "load", "until": null, "deleted": 0, "inplace": 0, "updated": 1, "inserted": 0, "unchanged": 0}]', false, true, NULL, '2027-01-02 03:54:34.617545+00', 'postgres', 0, 1, 0, 0, 0, 0, 1, 1, 0, 'kept.src', 'target: kept.hist
source: kept.src
on_new_column: add
', '{id}', '{"flags": {"is_latest": ["Y", "N"], "is_current": ["Y", "N"], "is_deleted": ["Y", "N"]}, "layout": "datasqill", "columns": {"valid_to": "invalid_from_dt", "is_latest": "is_latest_period", "run_start": "ins_by", "changed_at": "last_changed_dt", "changed_by": "upd_by", "is_current": "is_current_and_active", "is_deleted": "is_deleted", "valid_from": "valid_from_dt"}, "openEnd": "9999-12-31 00:00:00", "timeZone": "Europe/Berlin", "dataColumns": ["name", "price", "seen", "since", "tags", "active", "note"], "inplaceColumns": []}', false, NULL, true, '{}', '{"steps": [{"op": "alter", "rows": 0, "columns": ["invalid_from_dt", "is_current_and_active", "is_latest_period", "upd_by", "last_changed_dt"]}, {"op": "alter", "rows": 1, "columns": ["invalid_from_dt", "is_current_and_active", "is_latest_period", "upd_by", "last_changed_dt"]}, {"op": "add", "rows": 1, "columns": []}, {"op": "add", "rows": 0, "columns": []}], "wasEmpty": false, "addedColumns": [], "fingerprinted": ["id", "name", "price", "seen", "since", "tags", "active", "valid_from_dt", "invalid_from_dt", "is_current_and_active", "is_latest_period", "is_deleted", "ins_by", "upd_by", "last_changed_dt", "note"]}', 'f948f7d6-ffac-4a1f-a65a-45b37c0dddc5');
INSERT INTO kept.yore_runs VALUES (1, 'kept', 'hist', 5, 'undo', 'applied', NULL, '2024-03-31 22:00:00+00', NULL, '[]', false, false, NULL, '2027-01-02 03:54:34.781019+00', 'postgres', 0, 1, 0, 0, 0, 0, 0, 1, 1, 'run 4', '', '{id}', '{"flags": {"is_latest": ["Y", "N"], "is_current": ["Y", "N"], "is_deleted": ["Y", "N"]}, "layout": "datasqill", "columns": {"valid_to": "invalid_from_dt", "is_latest": "is_latest_period", "run_start": "ins_by", "changed_at": "last_changed_dt", "changed_by": "upd_by", "is_current": "is_current_and_active", "is_deleted": "is_deleted", "valid_from": "valid_from_dt"}, "openEnd": "9999-12-31 00:00:00", "timeZone": "Europe/Berlin", "dataColumns": ["name", "price", "seen", "since", "tags", "active", "note"], "inplaceColumns": []}', false, NULL, true, '{4}', NULL, '3e468ec6-3205-4d47-af11-672e1d93037f');
INSERT INTO kept.yore_undo_hist_e3010b45 VALUES (1, 0, '{{8525268010222216101}}');
INSERT INTO kept.yore_undo_hist_e3010b45 VALUES (2, 2, '{{1,2},{"2024-01-01 00:00:00","2024-01-01 00:00:00"},{"9999-12-31 00:00:00","9999-12-31 00:00:00"},{Y,Y},{Y,Y},{1,1},{"2027-01-02 04:54:33","2027-01-02 04:54:33"}}');
INSERT INTO kept.yore_undo_hist_e3010b45 VALUES (2, 3, '{{1},{"2024-03-01 00:00:00"}}');
INSERT INTO kept.yore_undo_hist_e3010b45 VALUES (2, 4, '{{2},{"2024-03-01 00:00:00"}}');
INSERT INTO kept.yore_undo_hist_e3010b45 VALUES (2, 0, '{{1,2},{754573431731463670,3708889729279423474}}');
INSERT INTO kept.yore_undo_hist_e3010b45 VALUES (3, 1, '{{2},{"2024-03-01 00:00:00"},{2},{""},{NULL},{NULL},{NULL},{NULL},{false},{"2024-03-01 00:00:00"},{"9999-12-31 00:00:00"},{N},{Y},{Y},{2},{2},{"2027-01-02 04:54:34"},{NULL}}');
INSERT INTO kept.yore_undo_hist_e3010b45 VALUES (3, 2, '{{1,2},{"2024-01-01 00:00:00","2024-01-01 00:00:00"},{"2024-01-01 00:00:00","2024-01-01 00:00:00"},{"2024-03-01 00:00:00","2024-03-01 00:00:00"},{N,N},{N,N},{2,2},{"2027-01-02 04:54:34","2027-01-02 04:54:34"}}');
INSERT INTO kept.yore_undo_hist_e3010b45 VALUES (3, 5, '{{1,2},{"2024-02-01 00:00:00","2024-02-01 00:00:00"}}');
INSERT INTO kept.yore_undo_hist_e3010b45 VALUES (3, 0, '{{1,2},{-1748314977993461218,8805763429110155481}}');
ALTER TABLE ONLY kept.src
    ADD CONSTRAINT src_pkey PRIMARY KEY (id);
ALTER TABLE ONLY kept.yore_runs
    ADD CONSTRAINT yore_runs_pkey PRIMARY KEY (target_schema, target_table, run);
CREATE UNIQUE INDEX ix_hist_4_key ON kept.hist USING btree (id, valid_from_dt);
CREATE UNIQUE INDEX ix_hist_4_open_key ON kept.hist USING btree (id, invalid_from_dt) NULLS NOT DISTINCT;
CREATE INDEX yore_undo_hist_e3010b45_run_step_idx ON kept.yore_undo_hist_e3010b45 USING btree (run, step);
CREATE POLICY readers_of_target ON kept.yore_undo_hist_e3010b45 USING (( SELECT (has_table_privilege((to_regclass('"kept"."hist"'::text))::oid, 'SELECT'::text) AND (NOT row_security_active((to_regclass('"kept"."hist"'::text))::oid)))));
ALTER TABLE kept.yore_undo_hist_e3010b45 ENABLE ROW LEVEL SECURITY;
