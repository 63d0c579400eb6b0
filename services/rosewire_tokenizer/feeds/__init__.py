"""The tokenizer on Kafka: the feeds topic becomes batches on a clock that its own log defines."""
