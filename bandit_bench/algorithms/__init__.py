"""The built-in algorithms: a file each, made of parts. Their defaults are `protocol=tuned`."""
