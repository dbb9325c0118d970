"""The results of the audits in a scope."""
