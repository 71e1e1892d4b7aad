"""Tests, builds and linters: which ran, on what, and how they ended."""
