-- A list with its first `turn` entries moved to its end.
create or replace macro rotated(entries, turn) as
    entries[turn + 1:] || entries[:turn];
