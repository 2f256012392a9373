CREATE FUNCTION planloom_refuse_update() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE integrity_constraint_violation USING MESSAGE = 'events never change';
END $$;

CREATE TRIGGER events_never_change BEFORE UPDATE ON execution_event
    FOR EACH STATEMENT EXECUTE FUNCTION planloom_refuse_update();

-- A stream's row is rewritten at every commit. Room on its page lets that happen without touching an index.
ALTER TABLE execution_stream SET (fillfactor = 70);

CREATE FUNCTION planloom_said(data jsonb) RETURNS text LANGUAGE sql IMMUTABLE
RETURN coalesce(data->>'output', data->>'text');

-- A reply mostly repeats its plan's outputs, in the order of the view's steps. This replaces those that it opens
-- with by the versions of the events that hold them. A plan is erased only with its conversation.
CREATE FUNCTION planloom_abridged(reply jsonb, plan uuid, view jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    -- Bytes, since finding the nth character of a text means counting all those before it.
    whole bytea := convert_to(E'\n\n' || (reply->>'text'), 'UTF8');
    taken integer := 0;
    quoted integer[] := '{}';
    said record;
BEGIN
    IF length(whole) < 1000 THEN
        RETURN reply;
    END IF;
    FOR said IN
        SELECT version, convert_to(E'\n\n' || planloom_said(data), 'UTF8') AS part FROM execution_event
        WHERE stream_id = plan AND type IN ('composition_ended', 'step_succeeded')
        ORDER BY array_position(ARRAY(SELECT jsonb_array_elements(view->'steps')->>'id'), data->>'step') NULLS FIRST
    LOOP
        IF length(said.part) > 2 AND substr(whole, taken + 1, length(said.part)) = said.part THEN
            quoted := quoted || said.version;
            taken := taken + length(said.part);
        END IF;
    END LOOP;
    RETURN CASE WHEN taken = 0 THEN reply ELSE reply || jsonb_build_object(
        'text', convert_from(substr(whole, taken + 1), 'UTF8'),
        '$quotes', jsonb_build_object('plan', plan, 'versions', quoted)) END;
END $$;

CREATE FUNCTION planloom_unabridged(reply jsonb) RETURNS jsonb LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan
SET enable_seqscan = off
AS $$
BEGIN
    RETURN (
        SELECT reply - '$quotes' || jsonb_build_object('text', string_agg((
            SELECT planloom_said(data) FROM execution_event
            WHERE stream_id = (reply->'$quotes'->>'plan')::uuid AND version = quote.version::integer
        ), E'\n\n' ORDER BY place) || (reply->>'text'))
        FROM jsonb_array_elements(reply->'$quotes'->'versions') WITH ORDINALITY AS quote(version, place));
END $$;

-- An event's data as it was committed. Every reader selects it through this. See `EventData`.
CREATE FUNCTION planloom_whole(data jsonb) RETURNS jsonb LANGUAGE sql STABLE
RETURN CASE WHEN data->'$quotes' IS NULL THEN data ELSE planloom_unabridged(data) END;

-- The classes of execution/log/commits.py.
CREATE TYPE planloom_new_event AS (version integer, type text, actor text, data jsonb);
CREATE TYPE planloom_append AS (
    stream uuid, kind text, conversation uuid, project uuid, "user" text, expected integer, version integer,
    events planloom_new_event[], view jsonb, state jsonb, holder text, due boolean, alarm timestamptz,
    pool text, needs text);
CREATE TYPE planloom_new_commit AS (
    id uuid, keyed boolean, tenant bigint, at timestamptz, appends planloom_append[], trace text);
CREATE TYPE planloom_lookup AS (
    tenant bigint, kind text, stream uuid, after integer, stored boolean, keyed uuid, latest jsonb);

-- Writes a batch of commits, each whole or not at all, and says which: written, conflict or no_room.
-- It runs as its caller and enters each commit's tenant, so row-level security holds throughout.
-- It loops over arrays and assigns where it could query, since starting a query costs more than most of these do.
CREATE FUNCTION planloom_commit(batch jsonb) RETURNS text[] LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan
-- The plans below are cached for the connection's life, which may begin while the tables are tiny.
SET enable_seqscan = off
-- Only a plain index scan marks the entries of released streams as dead, for the next count to skip.
SET enable_bitmapscan = off
AS $$
DECLARE
    results text[] := '{}';
    c planloom_new_commit;
    a planloom_append;
    entered text;
    ok boolean;
    result text;
    slots integer;
    cause planloom_append;
BEGIN
    FOR n IN 0..jsonb_array_length(batch) - 1 LOOP
        c := jsonb_populate_record(NULL::planloom_new_commit, batch->n);
        entered := set_config('planloom.tenant', c.tenant::text, true);

        FOREACH a IN ARRAY c.appends LOOP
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

        cause := c.appends[1];
        FOREACH a IN ARRAY c.appends LOOP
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
            IF a.stream = cause.conversation AND cause.kind = 'plan' THEN
                FOR e IN 1..cardinality(a.events) LOOP
                    CONTINUE WHEN a.events[e].type <> 'replied';
                    a.events[e].data := planloom_abridged(a.events[e].data, cause.stream, cause.view);
                END LOOP;
            END IF;
            INSERT INTO execution_event (stream_id, version, tenant_id, type, at, actor, data, "commit", keyed)
            SELECT a.stream, e.version, c.tenant, e.type, c.at, e.actor, e.data, c.id, c.keyed
            FROM unnest(a.events) AS e;
        END LOOP;
    END LOOP;
    RETURN results;
END $$;

-- Answers a batch of lookups, each within its own tenant. See `Lookup` and `Found`.
CREATE FUNCTION planloom_read(batch jsonb) RETURNS json LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan
SET enable_seqscan = off
-- A bitmap scan would read a whole conversation to find its latest messages.
SET enable_bitmapscan = off
AS $$
DECLARE
    answers json[] := '{}';
    l planloom_lookup;
    entered text;
    newest integer;
    snapshot jsonb;
    events json;
BEGIN
    FOR n IN 0..jsonb_array_length(batch) - 1 LOOP
        l := jsonb_populate_record(NULL::planloom_lookup, batch->n);
        entered := set_config('planloom.tenant', l.tenant::text, true);
        SELECT version, CASE WHEN l.stored AND version > l.after THEN state END INTO newest, snapshot
        FROM execution_stream WHERE id = l.stream AND kind = l.kind AND tenant_id + 0 = l.tenant;
        IF NOT FOUND THEN
            answers := answers || NULL::json;
            CONTINUE;
        END IF;
        -- The function is STABLE, so these see the same moment as the row above.
        IF l.keyed IS NOT NULL THEN
            SELECT json_agg(json_build_array(type, planloom_whole(data), "commit") ORDER BY version) INTO events
            FROM execution_event WHERE stream_id = l.stream AND keyed AND "commit" = l.keyed;
        ELSIF l.latest IS NOT NULL THEN
            SELECT json_agg(json_build_array(type, planloom_whole(data), "commit") ORDER BY version DESC) INTO events
            FROM (
                SELECT * FROM execution_event
                WHERE stream_id = l.stream AND l.latest->'types' ? type AND data->'turn' <= l.latest->'turn'
                ORDER BY version DESC LIMIT (l.latest->>'count')::integer) latest;
        ELSIF newest > l.after AND NOT l.stored THEN
            SELECT json_agg(json_build_array(type, planloom_whole(data), "commit") ORDER BY version) INTO events
            FROM execution_event WHERE stream_id = l.stream AND version > l.after;
        ELSE
            events := NULL;
        END IF;
        answers := answers || json_build_array(newest, snapshot, coalesce(events, '[]'));
    END LOOP;
    RETURN array_to_json(answers);
END $$;
