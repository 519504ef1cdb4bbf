"""What lets a crawl or a harvest resume from its JOBDIR."""
