"""The judges. They measure results, and are never a loss or a way to pick among outputs."""
