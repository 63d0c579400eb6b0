"""Everything on one machine: a local Kafka, and the services as processes."""
