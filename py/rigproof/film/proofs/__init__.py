"""Findings measured on the decoded film."""
