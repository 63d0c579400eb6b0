"""Answers from the store, as protobuf messages. Nothing here imports grpc."""
