"""The gateway service: a SQLite view of events, posts and developments, and the gRPC API on it."""
