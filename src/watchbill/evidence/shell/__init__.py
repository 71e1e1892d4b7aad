"""Shell text, understood without running any of it."""
