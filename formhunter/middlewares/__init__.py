"""The downloader middlewares, which guard every request and read every response."""
