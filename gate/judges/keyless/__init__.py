"""The keyless judge. Words and embeddings find the sentences that matter, and an entailment model reads them."""
