"""The phone scorer: score every word and phone, from a text and the encoder's states."""
