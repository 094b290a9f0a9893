"""What the Creature panel shows of an anatomy, and an artist's corrections to it."""
