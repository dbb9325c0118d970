alter table judges add column served_as varchar;
alter table judges add column samples boolean default false;
