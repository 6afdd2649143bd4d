"""From words on a command line to checked settings. Nothing heavy is imported here."""
