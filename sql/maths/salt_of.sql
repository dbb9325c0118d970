-- An integer from 1 to 2^31 - 2 that depends on the text alone, in every version of DuckDB.
create or replace macro salt_of(text) as
    ('0x' || left(md5(text), 12))::bigint % 2147483646 + 1;
