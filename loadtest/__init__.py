"""Load tests with ghz. `./dev loadtest` runs them, with e2e/ on the path for its harness."""
