"""Judge whether an outcome is wrong, for cases of any form."""
