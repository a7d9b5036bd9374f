"""English words as written and as said: readings, fillers and the ARPAbet phones."""
