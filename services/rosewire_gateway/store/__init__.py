"""The database, and all that writes to it. Nothing here imports grpc."""
