-- One row per audit: the size of its pool, and why it is skipped if it cannot give a result.
create or replace view audit_pools as
from sized_audits('audit_scopes');
