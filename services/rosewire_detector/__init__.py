"""The detector service: an online HDP for each event tells what is new in it."""
