"""The online loop, the offline loop, and seeds across workers."""
