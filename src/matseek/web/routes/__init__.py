"""The API's routes. Their docstrings are its OpenAPI descriptions."""
