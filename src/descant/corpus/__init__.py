"""Recordings and synthetic singing to training data."""
