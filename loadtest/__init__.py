"""Load tests with ghz. `./dev loadtest` runs them, with tests/ on the path for its harness."""
