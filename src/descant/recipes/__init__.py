"""What each model trains on, and in which stages."""
