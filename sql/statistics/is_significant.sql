-- Whether luck alone gives such a result less than once in twenty times.
create or replace macro is_significant(p) as
    p < 0.05;
