"""List the ten largest events and their developments, with plain gRPC.

python examples/query_events.py [HOST:PORT]
"""

import os
import sys

import grpc

from rosewire_shared.v1.gateway_pb2 import ListDevelopmentsRequest, ListEventsRequest
from rosewire_shared.v1.gateway_pb2_grpc import GatewayStub

ADDRESS = sys.argv[1] if len(sys.argv) > 1 else "127.0.0.1:50051"
TOKEN = os.environ.get("ROSEWIRE_GATEWAY_TOKEN")
CALL = {"timeout": 30, "metadata": [("authorization", f"Bearer {TOKEN}")] if TOKEN else []}

with grpc.insecure_channel(ADDRESS) as channel:
    gateway = GatewayStub(channel)
    for event in gateway.ListEvents(ListEventsRequest(order="SIZE", page_size=10), **CALL).events:
        print(f"{event.size} posts: {event.title!r}")
        first_page = gateway.ListDevelopments(ListDevelopmentsRequest(event_id=event.id), **CALL)
        for development in first_page.developments:
            print(f"    {development.post.text!r}")
