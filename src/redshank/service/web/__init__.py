"""HTTP: the API, where programs use keys, and the console, where people use sessions."""
