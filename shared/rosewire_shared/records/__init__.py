"""Records as people have them, turned into posts. Start at `reader.RecordReader`."""
