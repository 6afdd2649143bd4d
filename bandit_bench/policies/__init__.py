"""One short file for each family of algorithms, made of the models."""
