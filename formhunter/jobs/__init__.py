"""What lets a crawl resume from its JOBDIR. docs/resuming.md describes it."""
