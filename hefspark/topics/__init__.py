"""The topic model, its two LDA engines and the `topics` stage."""
