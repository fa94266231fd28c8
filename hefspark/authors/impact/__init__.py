"""What in their activity and words predicts the impact of authors (Lampos et al., 2014)."""
