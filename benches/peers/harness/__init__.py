"""Runs the workers of ../README.md in interleaved rounds, checks their answers, and reports."""
