"""Publish each line of standard input as a post, with kafka-python alone.

echo "Strong shaking in Hualien" | python examples/publish_posts.py
"""

import json
import os
import sys
import uuid
from contextlib import closing
from datetime import UTC, datetime

from kafka import KafkaProducer

BROKERS = os.environ.get("ROSEWIRE_KAFKA_BROKERS", "127.0.0.1:9092")
PREFIX = os.environ.get("ROSEWIRE_KAFKA_PREFIX", "rosewire")

with closing(KafkaProducer(bootstrap_servers=BROKERS.split(","))) as producer:
    for text in filter(None, map(str.strip, sys.stdin)):
        post = {"id": str(uuid.uuid4()), "text": text, "time": datetime.now(UTC).isoformat()}
        # Raises unless Kafka has the post. For speed, send many before waiting on any.
        producer.send(f"{PREFIX}.feeds", json.dumps(post).encode()).get()
