-- One row per set of audits that differ only in class: the mean of their best cues.
create or replace view model_summary as
from study_means('audit_pools', 'best_cues');
