"""What happened, by capability: events go in, and facts come out."""
