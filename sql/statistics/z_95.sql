-- A 95% interval reaches this many standard errors to each side.
create or replace macro z_95() as
    1.96;
