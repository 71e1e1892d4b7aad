"""Whether a run gets anywhere: its milestones, loops and stalls, and where to resume it."""
