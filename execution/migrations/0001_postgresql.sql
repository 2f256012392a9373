CREATE FUNCTION planloom_refuse_update() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE integrity_constraint_violation USING MESSAGE = 'events never change';
END $$;

CREATE TRIGGER events_never_change BEFORE UPDATE ON execution_event
    FOR EACH STATEMENT EXECUTE FUNCTION planloom_refuse_update();

-- A stream's row is rewritten at every commit. Room on its page lets that happen without touching an index.
ALTER TABLE execution_stream SET (fillfactor = 70);

-- Writes a batch of commits, each whole or not at all, and says which: written, conflict or no_room.
-- It runs as its caller and enters each commit's tenant, so row-level security holds throughout.
CREATE FUNCTION planloom_commit(batch jsonb) RETURNS text[] LANGUAGE plpgsql
-- The plans below are cached for the connection's life, which may begin while the tables are tiny.
SET enable_seqscan = off
-- Only a plain index scan marks the entries of released streams as dead, for the next count to skip.
SET enable_bitmapscan = off
AS $$
DECLARE
    results text[] := '{}';
    c record;
    a record;
    ok boolean;
    result text;
    slots integer;
BEGIN
    FOR c IN SELECT * FROM jsonb_to_recordset(batch)
        AS x(id uuid, keyed boolean, tenant bigint, at timestamptz, appends jsonb, trace text)
    LOOP
        PERFORM set_config('planloom.tenant', c.tenant::text, true);

        FOR a IN SELECT * FROM jsonb_to_recordset(c.appends)
            AS x(stream uuid, expected integer, pool text, needs text) ORDER BY 1
        LOOP
            IF a.expected = 0 THEN
                ok := NOT EXISTS (SELECT FROM execution_stream WHERE id = a.stream);
            ELSE
                -- A row that another batch holds is about to change, so it counts as a conflict.
                -- Never waiting means that two batches cannot deadlock.
                -- The "+ 0" keeps the planner on the primary key, and off the tenant's index.
                PERFORM FROM execution_stream
                    WHERE id = a.stream AND version = a.expected AND tenant_id + 0 = c.tenant
                    FOR NO KEY UPDATE SKIP LOCKED;
                ok := FOUND;
            END IF;
            IF ok AND a.needs = 'slot' THEN
                -- Two batches must not both count the last free slot. The lock is one tenant's, lasts for
                -- this statement only, and like a row's is never waited for.
                ok := pg_try_advisory_xact_lock(hashtextextended(a.pool, 0));
            END IF;
            result := CASE WHEN ok THEN 'written' ELSE 'conflict' END;
            IF ok AND a.needs IS NOT NULL THEN
                SELECT max_concurrent INTO slots FROM tenants_tenant WHERE id = c.tenant AND NOT suspended;
                ok := FOUND;
                IF ok AND a.needs = 'slot' THEN
                    ok := slots > (SELECT count(*) FROM execution_stream WHERE pool = a.pool AND holder > '');
                END IF;
                result := CASE WHEN ok THEN 'written' ELSE 'no_room' END;
            END IF;
            EXIT WHEN NOT ok;
        END LOOP;
        results := results || result;
        CONTINUE WHEN NOT ok;

        FOR a IN SELECT * FROM jsonb_to_recordset(c.appends) AS x(
            stream uuid, kind text, conversation uuid, project uuid, "user" text, expected integer, version integer,
            events jsonb, view jsonb, state jsonb, holder text, due boolean, alarm timestamptz, pool text)
        LOOP
            IF a.expected = 0 THEN
                INSERT INTO execution_stream
                    (id, tenant_id, kind, conversation, project, "user", created_at, version, view, state,
                    holder, due_at, alarm_at, pool, trace)
                VALUES (a.stream, c.tenant, a.kind, a.conversation, a.project, a."user", c.at, a.version, a.view,
                    a.state, a.holder, CASE WHEN a.due THEN now() END, a.alarm, a.pool, c.trace);
            ELSE
                UPDATE execution_stream
                SET version = a.version, view = coalesce(a.view, view), state = a.state, holder = a.holder,
                    alarm_at = a.alarm,
                    due_at = CASE WHEN a.due THEN coalesce(due_at, now()) END, pool = a.pool,
                    trace = CASE WHEN a.due THEN c.trace ELSE trace END
                WHERE id = a.stream;
            END IF;
            IF a.kind = 'conversation' OR (a.kind = 'plan' AND (a.holder = '' OR a.expected = 0)) THEN
                INSERT INTO execution_backlog (tenant_id, stream) VALUES (c.tenant, a.stream);
            END IF;
            INSERT INTO execution_event (stream_id, version, tenant_id, type, at, actor, data, "commit", keyed)
            SELECT a.stream, e.version, c.tenant, e.type, c.at, e.actor, e.data, c.id, c.keyed
            FROM jsonb_to_recordset(a.events) AS e(version integer, type text, actor text, data jsonb);
        END LOOP;
    END LOOP;
    RETURN results;
END $$;

-- Answers a batch of lookups, each within its own tenant. See `Lookup` and `Found`.
CREATE FUNCTION planloom_read(batch jsonb) RETURNS json LANGUAGE plpgsql
SET enable_seqscan = off
-- A bitmap scan would read a whole conversation to find its latest messages.
SET enable_bitmapscan = off
AS $$
DECLARE
    answers json[] := '{}';
    l record;
BEGIN
    FOR l IN SELECT * FROM jsonb_to_recordset(batch)
        AS x(tenant bigint, kind text, stream uuid, after integer, stored boolean, keyed uuid, latest jsonb)
    LOOP
        PERFORM set_config('planloom.tenant', l.tenant::text, true);
        answers := answers || (
            SELECT json_build_array(s.version, CASE WHEN l.stored THEN s.state END, coalesce(CASE
                WHEN l.stored THEN NULL
                WHEN l.keyed IS NOT NULL THEN (
                    SELECT json_agg(json_build_array(type, data, "commit") ORDER BY version)
                    FROM execution_event WHERE stream_id = s.id AND keyed AND "commit" = l.keyed)
                WHEN l.latest IS NOT NULL THEN (
                    SELECT json_agg(json_build_array(type, data, "commit") ORDER BY version DESC) FROM (
                        SELECT * FROM execution_event
                        WHERE stream_id = s.id AND l.latest->'types' ? type AND data->'turn' <= l.latest->'turn'
                        ORDER BY version DESC LIMIT (l.latest->>'count')::integer) newest)
                WHEN s.version > l.after THEN (
                    SELECT json_agg(json_build_array(type, data, "commit") ORDER BY version)
                    FROM execution_event WHERE stream_id = s.id AND version > l.after)
                END, '[]'))
            FROM execution_stream s WHERE s.id = l.stream AND s.kind = l.kind AND s.tenant_id + 0 = l.tenant
        );
    END LOOP;
    RETURN array_to_json(answers);
END $$;
