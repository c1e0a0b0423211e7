"""What the three nodes share: errors, the token layout, durable files, and node start-up."""
