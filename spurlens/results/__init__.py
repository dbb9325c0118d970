"""What the audits found and what they lack, as typed values for whatever shows them."""
