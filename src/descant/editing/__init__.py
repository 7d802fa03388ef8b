"""A take and two lyrics to the same take with new words."""
