"""What a CI job needs of a campaign: which bugs are new, by a baseline or by another build."""
