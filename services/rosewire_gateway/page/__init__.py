"""The page and its data, for the dashboard and for report.html. Nothing here imports a server."""
