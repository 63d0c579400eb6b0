"""A typed client for a running Rosewire: publish and subscribe on Kafka, query over gRPC."""

from rosewire.client.publishing import Publisher
from rosewire.client.queries import GatewayError, QueryClient
from rosewire.client.subscribing import Subscriber
from rosewire.post import Post
from rosewire_shared.messages.categories import category_of
from rosewire_shared.runtime.kafka.connection import KafkaSetupError
from rosewire_shared.settings.kafka import KafkaSettings
from rosewire_shared.v1.event_pb2 import Development, Event, EventPosts, Place
from rosewire_shared.v1.gateway_pb2 import Story

__all__ = [
    "Development",
    "Event",
    "EventPosts",
    "GatewayError",
    "KafkaSettings",
    "KafkaSetupError",
    "Place",
    "Post",
    "Publisher",
    "QueryClient",
    "Story",
    "Subscriber",
    "category_of",
]
