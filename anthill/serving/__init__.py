"""What every service's HTTP layer shares."""
