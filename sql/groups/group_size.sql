-- The K that a pool allows: at most half of it, and 0 when it is too small to audit.
create or replace macro group_size(k, pool_size) as
    case when pool_size < 10 then 0 else least(k, pool_size // 2) end::integer;
