"""Is it wrong? Verdicts on outcomes, for cases of any form."""
