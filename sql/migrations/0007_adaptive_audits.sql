alter table audits add column adaptive boolean default false;
alter table audits add column earlier_looks integer default 0;

alter table audit_cues add column screened boolean default false;
alter table audit_cues add column survived boolean default false;
