CREATE TRIGGER events_never_change BEFORE UPDATE ON execution_event
BEGIN
    SELECT RAISE(ABORT, 'events never change');
END
