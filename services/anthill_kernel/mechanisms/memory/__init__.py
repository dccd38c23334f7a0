"""What a colony remembers, and the skills that outlive it."""
