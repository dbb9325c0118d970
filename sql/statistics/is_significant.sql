-- Whether a p-value is significant at the 5% level.
create or replace macro is_significant(p) as
    p < 0.05;
