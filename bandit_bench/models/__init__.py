"""The maths, and every speed trick. Nothing here knows an environment or a label."""
