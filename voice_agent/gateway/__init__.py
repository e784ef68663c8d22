"""The gateway: it connects the lines that have a registration or a carrier, and puts their calls in rooms."""
