"""The lda service: live topics, background word rates, and the gate that holds chatter back."""
