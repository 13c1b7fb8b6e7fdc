"""Judge the function files of a campaign's corpus, and cut windows out of them."""
