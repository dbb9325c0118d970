alter table audits add column looks integer[] default [];

alter table judges add column limits varchar[] default [];
alter table judges add column forgotten boolean default false;
