"""The API's routes. Their docstrings are its OpenAPI descriptions.

Those left out of the schema serve the page alone, and may change with it.
"""
