alter table judges add column served_as varchar;
alter table judges add column samples boolean default false;
alter table judges add column refuses_logprobs boolean default false;
