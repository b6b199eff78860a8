"""Train the network that describes cells, on made-up pictures."""
