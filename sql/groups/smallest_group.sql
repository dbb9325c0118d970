-- The least K that gives a result. In smaller groups only a near-total gap would be more than luck.
create or replace macro smallest_group() as
    10;
