"""`toolint record`: runs a command against a loopback endpoint, and saves the requests that it makes."""
