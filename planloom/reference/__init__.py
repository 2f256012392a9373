"""The API's description: its OpenAPI document, and the page that shows it."""
