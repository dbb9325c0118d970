alter table judges add column sees_pictures boolean;

alter table judgments add column vetted boolean default false;
