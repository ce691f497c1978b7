"""What a browser tab has loaded and chosen, and the address that holds it."""
