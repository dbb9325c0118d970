-- The K that a pool allows: at most half of it, and 0 when it is too small to audit.
create or replace macro group_size(k, pool_size) as
    if(pool_size < 10, 0, least(k, pool_size // 2))::integer;
