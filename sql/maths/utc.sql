-- The present time in UTC, without a time zone.
create or replace macro utc() as
    make_timestamp(epoch_us(now()));
